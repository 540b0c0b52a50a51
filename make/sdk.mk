# The SDK: pnacl-cc and the C library.

SYSROOT := $(BUILD)/lib/pnacl
GUEST_FLAGS := $(shell sed '/^\#/d' sdk/clang.cfg)

# What a rule that runs pnacl-cc depends on.
SDK_HEADERS := $(patsubst sdk/%,$(SYSROOT)/%,$(wildcard sdk/include/*.h sdk/include/*/*.h))
SDK_C := $(BUILD)/bin/pnacl-cc $(SYSROOT)/clang.cfg $(SDK_HEADERS) \
         $(addprefix $(SYSROOT)/,pnacl.cmake pnacl.meson config.site pkg-config run) \
         $(SYSROOT)/simd/immintrin.h $(SYSROOT)/lib/libc.a \
         $(patsubst %,$(SYSROOT)/lib/lib%.a,m pthread dl rt util crypt resolv atomic)

.PHONY: sdk sdk-c demo examples test-real-programs
sdk: sdk-c ## build the compilers and their libraries
sdk-c: $(SDK_C) ## build only pnacl-cc and the C library
test-inputs: sdk

MUSL := $(BUILD)/sdk/musl
LIBC_FLAGS := $(GUEST_FLAGS) -O2 -ffreestanding -nostdinc \
              $(addprefix -isystem ,sdk/libc/arch $(MUSL)/src/include $(MUSL)/src/internal \
                                    sdk/include $(SYSROOT)/include)
PORT_FLAGS := -std=gnu17 -D_GNU_SOURCE -include features.h -include unistd.h -I. $(WARNINGS) $(if $(CI),-Werror)

$(MUSL)/prepared: sdk/libc/prepare-musl sdk/libc/system/folder_stream.h $(wildcard sdk/libc/arch/bits/*) $(LLVM_RECORD) \
                  | $(BUILD)/packages.stamp
	$(call announce,Unpacking musl)
	sdk/libc/prepare-musl $(MUSL) $(SYSROOT)/include
	@touch $@

$(SYSROOT)/lib/libc.a: export LIBC_FLAGS := $(LIBC_FLAGS)
$(SYSROOT)/lib/libc.a: export PORT_FLAGS := $(PORT_FLAGS)
$(SYSROOT)/lib/libc.a: $(MUSL)/prepared sdk/clang.cfg $(wildcard sdk/libc/*.* sdk/libc/*/*.[ch])
	@mkdir -p $(@D)
	$(call announce,Compiling the C library)
	$(MAKE) $(SILENTLY) -f sdk/libc/libc.mk MUSL=$(MUSL) OBJECTS=$(BUILD)/sdk/libc ARCHIVE=$@
	@touch $@

# Everything is in libc.a, but build files ask for these by name.
$(SYSROOT)/lib/lib%.a:
	@mkdir -p $(@D)
	@echo '!<arch>' >$@

$(SYSROOT)/%: sdk/% $(MUSL)/prepared
	@mkdir -p $(@D)
	@cp $< $@

$(SYSROOT)/pnacl.cmake $(SYSROOT)/config.site: $(SYSROOT)/%: sdk/% $(MUSL)/prepared
	@sed 's|@LLVM_PREFIX@|$(LLVM)|' $< >$@

# $(call cross_file,PREFIX) prints Meson's file. Before 1.3, Meson cannot take paths relative to it.
cross_file = sed -e 's|@LLVM_PREFIX@|$(LLVM)|' -e 's|@PREFIX@|$1|' sdk/pnacl.meson
ifeq ($(findstring '$(abspath $(BUILD))/bin',$(file <$(SYSROOT)/pnacl.meson)),)
.PHONY: $(SYSROOT)/pnacl.meson # the build folder has moved
endif
$(SYSROOT)/pnacl.meson: sdk/pnacl.meson $(MUSL)/prepared
	@$(call cross_file,$(abspath $(BUILD))) >$@

$(BUILD)/tidy/sdk/libc/%: TIDY_FLAGS = $(LIBC_FLAGS) $(PORT_FLAGS)
$(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard sdk/libc/*.c sdk/libc/*/*.c)): $(MUSL)/prepared

# For clang-tidy on a guest program, whose stamp depends on $(GUEST_HEADERS).
GUEST_TIDY_FLAGS := $(GUEST_FLAGS) --sysroot=$(SYSROOT)
GUEST_HEADERS := $(MUSL)/prepared $(SDK_HEADERS)

programs: $(BUILD)/bin/pnacl-cc
$(BUILD)/objects/driver/compile.o $(BUILD)/tidy/driver/compile.c.stamp: \
    private SOURCE_FLAGS += -DCLANG='"$(CLANG)"'
$(BUILD)/bin/pnacl-cc: LIBRARIES = $(LLVM_LIBRARIES) -lstdc++
$(BUILD)/bin/pnacl-cc: $(BUILD)/objects/programs/pnacl-cc.o $(call objects,driver programs/shared) \
                       $(call archives,simplify pexe confine protocol base)
	$(link)

demo: $(BUILD)/examples/sandbox.pexe programs ## build an example from C, and run it
	$(call announce,Running $<)
	$(BUILD)/bin/pnacl-run --ro-dir examples:/examples $<

EXAMPLE_PEXES := $(BUILD)/examples/hello.pexe $(BUILD)/examples/echo.pexe
examples: $(EXAMPLE_PEXES) ## build the pexes that the manual runs
test-inputs: examples

$(BUILD)/examples/%.pexe: examples/%.c $(SDK_C)
	@mkdir -p $(@D)
	$(call announce,Compiling $< to a pexe)
	$(BUILD)/bin/pnacl-cc -O2 $< -o $@

test-real-programs: test-inputs ## build and run Lua, SQLite, bzip2 and GoogleTest as pexes
	scripts/install-packages make/optional/real-programs.packages
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/sdk/test_lua.py tests/sdk/real_programs.py

GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(addprefix examples/,echo.c hello.c sandbox.c) \
                  $(wildcard tests/sdk/*.c tests/sdk/libc/*.c tests/posix/guests/*.c))
$(GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -D_GNU_SOURCE
$(GUEST_STAMPS): $(GUEST_HEADERS)

# The two loaders, and the compilers in them.

LOADER := $(BUILD)/libexec/pnacl/pnacl-loader
BASELINE := $(BUILD)/libexec/pnacl/pnacl-baseline
programs: $(LOADER) $(BASELINE)

$(BASELINE): LIBRARIES = $(STATIC_LINKING)
$(BASELINE): $(BUILD)/objects/programs/pnacl-baseline.o \
             $(call archives,loader translator pexe image confine protocol base)
	$(link)

# Loading libLLVM would take longer than all the rest of a small program's first run, so the
# loader holds the parts that it uses. It is wholly static, so that it runs on any distribution.
LOADER_COMPONENTS := orcjit passes irreader bitwriter linker \
                     $(foreach target,x86 aarch64 arm,$(target)codegen $(target)asmparser)
LOADER_LLVM_FOLDER ?= $(LLVM)/lib
LOADER_LLVM ?= -fuse-ld=lld -B$(LLVM)/bin -Wl,-O0,-z,pack-relative-relocs -L$(LOADER_LLVM_FOLDER) \
               $(shell $(LLVM)/bin/llvm-config --link-static --libs $(LOADER_COMPONENTS)) \
               $(STATIC_LINKING) -l:libstdc++.a -lz -lzstd -lm
$(LOADER): LIBRARIES = $(LOADER_LLVM)
$(LOADER): $(BUILD)/objects/programs/pnacl-loader.o \
           $(call archives,loader translator simplify pexe image confine protocol base)
	$(link)

ENCODING_TESTS := $(BUILD)/tests/unit/x86_64_encoding_test $(BUILD)/tests/unit/aarch64_encoding_test
$(ENCODING_TESTS): LIBRARIES = $(LLVM_LIBRARIES)
$(ENCODING_TESTS) $(BUILD)/tests/unit/loops_test: $(call archives,translator pexe)

SOURCE_FLAGS += -I$(BUILD)/generated
$(BUILD)/objects/translator/llvm/machine.o $(BUILD)/tidy/translator/llvm/machine.c.stamp: \
    $(BUILD)/generated/known_cpus.inc
$(BUILD)/generated/known_cpus.inc: scripts/list-cpus $(LLVM_RECORD) | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$(call announce,Listing the processors that LLVM knows)
	$< >$@

# The translator's identity (image/identity.h) is a hash of the loaders' sources, and of the header
# that holds LLVM's version.
TRANSLATOR_SOURCES := $(sort $(wildcard programs/pnacl-baseline.c programs/pnacl-loader.c \
    scripts/list-cpus $(foreach folder,base image loader pexe protocol simplify translator, \
                          $(folder)/*.[ch] $(folder)/*/*.[ch] $(folder)/*/*/*.[ch])))
TRANSLATOR_HASH = $(shell cat $(TRANSLATOR_SOURCES) $(LLVM)/include/llvm/Config/llvm-config.h | \
                          sha256sum | cut -c 1-16)
$(BUILD)/objects/image/identity.o: $(TRANSLATOR_SOURCES) $(LLVM_RECORD)
$(BUILD)/objects/image/identity.o $(BUILD)/tidy/image/identity.c.stamp: \
    private SOURCE_FLAGS += -DPNACL_TRANSLATOR_HASH=0x$(TRANSLATOR_HASH)U

$(BUILD)/tests/unit/growing_image_test: $(call archives,runtime translator pexe image protocol)

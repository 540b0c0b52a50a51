# libpnacl, shared and static, and the examples that embed it.

ABI_VERSION := 0
SONAME := libpnacl.so.$(ABI_VERSION)
LIBRARY_FILES := $(addprefix $(BUILD)/lib/,libpnacl.a libpnacl.so $(SONAME))

programs: $(LIBRARY_FILES) $(BUILD)/include/pnacl.h $(BUILD)/lib/pkgconfig/pnacl.pc

LIBRARY_PARTS := $(call objects,runtime runtime/*) $(call archives,image protocol base)

$(BUILD)/lib/libpnacl.so.$(VERSION): LIBRARIES = \
    -shared -Wl,-soname,$(SONAME),--version-script,runtime/pnacl.map,-z,defs $(RUNTIME_LIBRARIES)
$(BUILD)/lib/libpnacl.so.$(VERSION): $(LIBRARY_PARTS) runtime/pnacl.map
	$(link)

$(BUILD)/lib/libpnacl.so $(BUILD)/lib/$(SONAME): $(BUILD)/lib/libpnacl.so.$(VERSION)
	@ln -sf $(<F) $@

# As one object, its internal names can be made local, and cannot clash with an application's.
$(BUILD)/lib/libpnacl.a: $(LIBRARY_PARTS)
	@mkdir -p $(@D) && rm -f $@
	$(call announce,Linking $@)
	$(CC) -r -nostdlib -o $(BUILD)/objects/libpnacl.o $^
	objcopy --localize-hidden $(BUILD)/objects/libpnacl.o
	$(AR) qcs $@ $(BUILD)/objects/libpnacl.o

$(BUILD)/include/pnacl.h: runtime/pnacl.h
	@install -D -m 644 $< $@

# Outside /usr it is relative to its own place, and gives programs a path to the shared library.
$(BUILD)/lib/pkgconfig/pnacl.pc: packaging/pnacl.pc.in $(PREFIX_STAMP)
	@mkdir -p $(@D)
	sed -e 's/@VERSION@/$(VERSION)/' \
	    $(if $(filter /usr,$(PREFIX)),-e 's|^prefix=.*|prefix=/usr|' -e 's/ -Wl.-rpath[^ ]*//') $< >$@

EXAMPLE_HOSTS := $(BUILD)/examples/unbzip $(BUILD)/examples/plugin-server

.PHONY: embedding-examples benchmark-embedding
test-inputs: embedding-examples
embedding-examples: $(EXAMPLE_HOSTS) $(BUILD)/examples/bzip2.pexe $(BUILD)/examples/plugin.pexe ## build the examples that embed libpnacl

# They are built as an application would be.
$(EXAMPLE_HOSTS): $(BUILD)/%: %.c $(LIBRARY_FILES) $(BUILD)/include/pnacl.h \
                              $(BUILD)/lib/pkgconfig/pnacl.pc
	@mkdir -p $(@D)
	$(call announce,Compiling $<)
	$(CC) $(CFLAGS) $(WARNINGS) $(if $(CI),-Werror) -I$(BUILD)/include $< -o $@ \
	    -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lpnacl -pthread

$(EXAMPLE_HOSTS:$(BUILD)/%=$(BUILD)/tidy/%.c.stamp): TIDY_FLAGS = -Iruntime
$(BUILD)/tidy/examples/plugin.c.stamp: TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(BUILD)/tidy/examples/plugin.c.stamp: $(GUEST_HEADERS)

BZIP2_FILES := blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c
$(BUILD)/examples/bzip2.pexe: $(SDK_C)
	scripts/debian-source bzip2 $(@D)/bzip2
	$(call announce,Compiling libbzip2 to a pexe)
	$(BUILD)/bin/pnacl-cc -O2 -w $(BZIP2_FILES:%=$(@D)/bzip2/%) \
	    --export=BZ2_bzBuffToBuffDecompress -o $@

EMBEDDING_BENCHMARK := $(BUILD)/benchmarks/embedding
benchmark-embedding: programs $(addprefix $(EMBEDDING_BENCHMARK)/,measure hello hello.pexe adder.pexe) ## time instances and calls against processes and pipes
	cd $(EMBEDDING_BENCHMARK) && PNACL_CACHE_DIR=cache PNACL_HELPER_DIR=../../libexec/pnacl ./measure

$(EMBEDDING_BENCHMARK)/measure: LIBRARIES = $(RUNTIME_LIBRARIES)
$(EMBEDDING_BENCHMARK)/measure: $(BUILD)/objects/benchmarks/embedding/measure.o $(BUILD)/lib/libpnacl.a
	$(link)

$(EMBEDDING_BENCHMARK)/hello: benchmarks/embedding/hello.c
	@mkdir -p $(@D)
	$(CC) -O2 $< -o $@

$(EMBEDDING_BENCHMARK)/%.pexe: benchmarks/embedding/%.c $(SDK_C)
	@mkdir -p $(@D)
	$(call announce,Compiling $< to a pexe)
	$(BUILD)/bin/pnacl-cc -O2 $< -o $@

$(BUILD)/tidy/benchmarks/embedding/adder.c.stamp: TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(BUILD)/tidy/benchmarks/embedding/adder.c.stamp: $(GUEST_HEADERS)

# The benchmark. The harness asks for the files below as it needs them.

.PHONY: bench
bench: programs ## compare AOT, JIT, native code and WebAssembly; options go in BENCH="..."
	$(PYTHON) -B -m benchmarks --build $(BUILD) $(BENCH)
	$(if $(BENCH),,$(MAKE) -j1 benchmark-files benchmark-costs)

BENCH_BUILD := $(BUILD)/benchmarks
UPSTREAM := $(BENCH_BUILD)/upstream
MEASURE := $(BENCH_BUILD)/measure

$(MEASURE): $(BUILD)/objects/benchmarks/measure.o
	$(link)

test-inputs: $(BUILD)/objects/benchmarks/measure.o

$(BENCH_BUILD)/%.installed: make/optional/%.packages $(LLVM_RECORD) | $(BUILD)/packages.stamp
	scripts/install-packages $<
	@mkdir -p $(@D) && touch $@

BENCH_PACKAGES := $(BENCH_BUILD)/bench.installed

# Libraries from Debian's sources: LIBRARY_PROGRAM names a program's package, FILES_PACKAGE what
# is compiled of it.

LIBRARY_lua := lua5.4
LIBRARY_sqlite := sqlite3
LIBRARY_bzip2 := bzip2
LIBRARY_hash := xxhash

FILES_lua5.4 := $(addprefix src/l,api auxlib baselib code ctype debug do dump func gc lex mathlib \
                    mem object opcodes parser state string strlib table tablib tm undump vm zio)
FILES_sqlite3 := sqlite3
FILES_bzip2 := blocksort bzlib compress crctable decompress huffman randtable
FILES_xxhash := xxhash

# Lua would seed its hashes and its sort from addresses and the clock.
FLAGS_lua5.4 := -I$(abspath $(UPSTREAM))/lua5.4/src '-Dluai_makeseed(state)=0' \
                '-Dl_randomizePivot()=0'
FLAGS_sqlite3 := -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 \
                 -DSQLITE_OMIT_LOAD_EXTENSION
FLAGS_xxhash := -DXXH_NO_XXH3

PREPARE_sqlite3 := (./configure --disable-tcl && MAKEFLAGS= make sqlite3.c) >prepare.log 2>&1

$(UPSTREAM)/%.unpacked: | $(BENCH_PACKAGES)
	$(call announce,Unpacking $*)
	scripts/debian-source $* $(UPSTREAM)/$*
	$(if $(PREPARE_$*),cd $(UPSTREAM)/$* && $(PREPARE_$*))
	@touch $@

# Each program is compiled four ways, into a folder for each. Debian's wasm2c cannot read SIMD, so
# it gets a scalar module. A pexe is optimised as a whole, so the others have -flto.

WASI_FLAGS := --target=wasm32-wasi -O3 -flto -mbulk-memory -mnontrapping-fptoint -msign-ext \
              -mno-reference-types -fno-exceptions -D_WASI_EMULATED_SIGNAL \
              -isystem $(abspath benchmarks/wasm/include)

BENCH_CC_native := $(CLANG) -O2 -march=native -flto -pthread
BENCH_CC_pnacl := $(abspath $(BUILD))/bin/pnacl-cc -O2 -g
BENCH_CC_wasm := $(CLANG) $(WASI_FLAGS) -msimd128
BENCH_CC_wasm-scalar := $(CLANG) $(WASI_FLAGS)

BENCH_CXX_native := $(subst clang,clang++,$(BENCH_CC_native)) $(NATIVE_LIBCXX_FLAGS)
BENCH_CXX_pnacl := $(subst pnacl-cc,pnacl-c++,$(BENCH_CC_pnacl))
BENCH_CXX_wasm := $(subst clang,clang++,$(BENCH_CC_wasm)) $(WASM_LIBCXX_FLAGS)
BENCH_CXX_wasm-scalar := $(subst clang,clang++,$(BENCH_CC_wasm-scalar)) $(WASM_LIBCXX_FLAGS)

$(BENCH_BUILD)/%.wasm: BENCH_LINK_FLAGS := -Wl,--strip-all,-z,stack-size=1048576
$(BENCH_BUILD)/native/%: BENCH_LINK_FLAGS := -fuse-ld=lld

# Neither a pexe nor a module may fuse a multiplication with an addition unless the source asks.
$(BENCH_BUILD)/native/raytrace: BENCH_LINK_FLAGS += -ffp-contract=off

library_flags = $(if $1,-I$(UPSTREAM)/$1 $(FLAGS_$1))

# $(call bench_rules,FOLDER,SUFFIX,WHAT THE C COMPILER NEEDS,WHAT THE C++ COMPILER NEEDS)
define bench_rules
$(BENCH_BUILD)/$1/%.library: $(UPSTREAM)/%.unpacked $(LLVM_RECORD) | $(filter-out |,$3)
	$$(call announce,Compiling $$@)
	rm -rf $$@.objects && mkdir -p $$@.objects
	cd $$@.objects && $(BENCH_CC_$1) -w $$(FLAGS_$$*) -c \
	    $$(FILES_$$*:%=$(abspath $(UPSTREAM))/$$*/%.c)
	@touch $$@

$(BENCH_BUILD)/$1/%$2: benchmarks/programs/%.c benchmarks/programs/workload.h $(LLVM_RECORD) $3
	$$(call announce,Compiling $$@)
	@mkdir -p $$(@D)
	$(BENCH_CC_$1) $$(call library_flags,$$(LIBRARY_$$*)) $$< \
	    $$(patsubst %,%.objects/*.o,$$(filter %.library,$$^)) -lm $$(BENCH_LINK_FLAGS) -o $$@

$(BENCH_BUILD)/$1/%$2: benchmarks/programs/%.cc benchmarks/programs/workload.h $(LLVM_RECORD) $4
	$$(call announce,Compiling $$@)
	@mkdir -p $$(@D)
	$(BENCH_CXX_$1) -std=c++20 $$< $$(BENCH_LINK_FLAGS) -o $$@

$(foreach program,lua sqlite bzip2 hash,
$(BENCH_BUILD)/$1/$(program)$2: $(BENCH_BUILD)/$1/$(LIBRARY_$(program)).library)
endef

# This file is read before the one that defines the SDK's variables, so these stand for them.
BENCH_SDK_C := $(BUILD)/bin/pnacl-cc $(BUILD)/lib/pnacl/lib/libc.a
BENCH_SDK_CXX := $(BENCH_SDK_C) $(BUILD)/lib/pnacl/lib/libc++.a

$(eval $(call bench_rules,native,,| $(BUILD)/packages.stamp,| $(PEER_LIBCXX) $(BUILD)/packages.stamp))
$(eval $(call bench_rules,pnacl,.pexe,$(BENCH_SDK_C) | sdk-c,$(BENCH_SDK_CXX) | sdk))
$(eval $(call bench_rules,wasm,.wasm,| $(BENCH_PACKAGES),| $(BENCH_PACKAGES) $(PEER_LIBCXX)))
$(eval $(call bench_rules,wasm-scalar,.wasm,| $(BENCH_PACKAGES),| $(BENCH_PACKAGES) $(PEER_LIBCXX)))

# Translations. Each leaves a record of its cost beside its product.

measured = $(call announce,Translating $<)mkdir -p $(@D) && $(MEASURE) $@.json

$(BENCH_BUILD)/aot/%.image: $(BENCH_BUILD)/pnacl/%.pexe $(BUILD)/bin/pnacl-translate \
                            $(BUILD)/libexec/pnacl/pnacl-loader | $(MEASURE)
	$(measured) $(BUILD)/bin/pnacl-translate $< -o $@

$(BENCH_BUILD)/baseline/%.image: $(BENCH_BUILD)/pnacl/%.pexe $(BUILD)/bin/pnacl-translate \
                                 $(BUILD)/libexec/pnacl/pnacl-baseline | $(MEASURE)
	$(measured) $(BUILD)/bin/pnacl-translate --baseline $< -o $@

$(BENCH_BUILD)/llvm-O0/%.image: $(BENCH_BUILD)/pnacl/%.pexe $(BUILD)/bin/pnacl-translate \
                                $(BUILD)/libexec/pnacl/pnacl-loader | $(MEASURE)
	$(measured) $(BUILD)/bin/pnacl-translate -O0 -threads 1 $< -o $@

$(BENCH_BUILD)/wasmer-llvm/%.wasmu: $(BENCH_BUILD)/wasm/%.wasm | $(MEASURE)
	$(measured) wasmer compile --quiet --llvm $< -o $@

$(BENCH_BUILD)/wasmer-cranelift/%.wasmu: $(BENCH_BUILD)/wasm/%.wasm | $(MEASURE)
	$(measured) wasmer compile --quiet --cranelift $< -o $@

WASM2C_HOST := $(BUILD)/objects/benchmarks/wasm/wasm2c_host.o
$(WASM2C_HOST): WARNINGS += -Wno-missing-prototypes
$(WASM2C_HOST): | $(BENCH_PACKAGES)

$(BENCH_BUILD)/wasm2c/%: $(BENCH_BUILD)/wasm-scalar/%.wasm $(WASM2C_HOST) | $(MEASURE)
	$(measured) sh -ec 'wasm2c $< -n guest -o $@.c; \
	    echo "Z_guest_instance_t guest_instance;" >>$@.c; \
	    $(BENCH_CC_native) -fuse-ld=lld -w $@.c $(WASM2C_HOST) -lwasm-rt-impl -lm -o $@'

# The linter reads Debian's headers, so that it needs no source package.
BENCH_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard benchmarks/*/*.c benchmarks/*/*.cc))
$(BENCH_STAMPS): | $(BENCH_BUILD)/bench-lint.installed
$(BUILD)/tidy/benchmarks/programs/%.c.stamp: TIDY_FLAGS = -I/usr/include/lua5.4
$(BUILD)/tidy/benchmarks/programs/%.cc.stamp: TIDY_FLAGS = -std=c++20

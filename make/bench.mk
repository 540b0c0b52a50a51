# The benchmark. The harness asks for the files below as it needs them.

.PHONY: bench
bench: programs ## compare AOT, JIT, native code and WebAssembly; options go in BENCH="..."
	$(PYTHON) -B -m benchmarks --build $(BUILD) $(BENCH)
	$(if $(BENCH),,$(MAKE) -j1 benchmark-files benchmark-costs benchmark-serve benchmark-debug benchmark-draws)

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

# Debian 12 has no Wasmer, and its wasm2c cannot read SIMD, so those come from conda-forge. So does
# a SIMDe that has WebAssembly code for more of SSE; without micromamba, Node's modules get Debian's.

PEERS := $(BENCH_BUILD)/peers
SIMDE := $(BENCH_BUILD)/include/simde
MICROMAMBA := $(shell command -v micromamba)

$(PEERS).installed: make/optional/bench.conda
	$(call announce,Installing the peers from conda-forge)
	rm -rf $(PEERS)
	micromamba create --quiet --yes --prefix $(abspath $(PEERS)) --override-channels \
	    --channel conda-forge --file $<
	@touch $@

$(SIMDE): | $(BENCH_PACKAGES) $(if $(MICROMAMBA),$(PEERS).installed)
	@mkdir -p $(@D)
	ln -sfn $(if $(MICROMAMBA),../peers,/usr)/include/simde $@

include benchmarks/programs/libraries.mk

$(UPSTREAM)/%.unpacked: | $(BENCH_PACKAGES)
	$(call announce,Unpacking $*)
	scripts/debian-source $* $(UPSTREAM)/$*
	$(if $(PREPARE_$*),cd $(UPSTREAM)/$* && $(PREPARE_$*))
	@touch $@

# Each compiler has a folder. A pexe is optimised as a whole, so the others have -flto.

WASI_FLAGS := --target=wasm32-wasi -O3 -flto -msimd128 -mbulk-memory -mnontrapping-fptoint \
              -msign-ext -mno-reference-types -fno-exceptions -D_WASI_EMULATED_SIGNAL \
              -isystem $(abspath benchmarks/wasm/include) -isystem $(abspath $(dir $(SIMDE)))

BENCH_CC_native := $(CLANG) -O2 -march=native -flto -pthread
BENCH_CC_pnacl := $(abspath $(BUILD))/bin/pnacl-cc -O2 -g
BENCH_CC_wasm := $(CLANG) $(WASI_FLAGS)
BENCH_CC_wasm/portable := $(BENCH_CC_wasm)

BENCH_CXX_native := $(subst clang,clang++,$(BENCH_CC_native)) $(NATIVE_LIBCXX_FLAGS)
BENCH_CXX_pnacl := $(subst pnacl-cc,pnacl-c++,$(BENCH_CC_pnacl))
BENCH_CXX_wasm := $(subst clang,clang++,$(BENCH_CC_wasm)) $(WASM_LIBCXX_FLAGS)

BENCH_LINK_NATIVE := -fuse-ld=lld
BENCH_LINK_WASM := -Wl,--strip-all,-z,stack-size=1048576
BENCH_LINK_PORTABLE := $(BENCH_LINK_WASM)

# Neither a pexe nor a module fuses a multiplication with an addition unless the source asks.
UNFUSED := -ffp-contract=off
$(BENCH_BUILD)/native/raytrace: PROGRAM_FLAGS := $(UNFUSED)

PROGRAM_HEADER := benchmarks/programs/workload.h
BENCH_LIBRARIES := $(foreach program,$(LIBRARY_PROGRAMS),$(LIBRARIES_$(program)))

# $(call library_flags,LIBRARY,KIND)
library_flags = $(if $1,-I$(abspath $(UPSTREAM))/$(PACKAGE_$1) $(FLAGS_$1) $($2_FLAGS_$1))

# $(call bench_rules,FOLDER,SUFFIX,KIND,WHAT THE C COMPILER NEEDS,WHAT THE C++ COMPILER NEEDS)
define bench_rules
$(BENCH_BUILD)/$1/%.library: $(LLVM_RECORD) $4
	$$(call announce,Compiling $$@)
	rm -rf $$@.objects && mkdir -p $$@.objects
	cd $$@.objects && $(BENCH_CC_$1) -w $$(call library_flags,$$*,$3) -c \
	    $$(FILES_$$*:%=$(abspath $(UPSTREAM))/$$(PACKAGE_$$*)/%.c)
	@touch $$@

$(BENCH_BUILD)/$1/%$2: benchmarks/programs/%.c $(PROGRAM_HEADER) $(LLVM_RECORD) $4
	$$(call announce,Compiling $$@)
	@mkdir -p $$(@D)
	$(BENCH_CC_$1) $$(PROGRAM_FLAGS) $$(call library_flags,$$(firstword $$(LIBRARIES_$$*)),$3) \
	    $$< $$(patsubst %,%.objects/*.o,$$(filter %.library,$$^)) -lm $(BENCH_LINK_$3) -o $$@

$(BENCH_BUILD)/$1/%$2: benchmarks/programs/%.cc $(PROGRAM_HEADER) $(LLVM_RECORD) $5
	$$(call announce,Compiling $$@)
	@mkdir -p $$(@D)
	$(BENCH_CXX_$1) -std=c++20 $$< $(BENCH_LINK_$3) -o $$@

$(foreach library,$(BENCH_LIBRARIES),
$(BENCH_BUILD)/$1/$(library).library: $(UPSTREAM)/$(PACKAGE_$(library)).unpacked)
$(foreach program,$(LIBRARY_PROGRAMS),
$(BENCH_BUILD)/$1/$(program)$2: $(LIBRARIES_$(program):%=$(BENCH_BUILD)/$1/%.library))
$(BENCH_BUILD)/$1/bzip2$2 $(BENCH_BUILD)/$1/zstd$2: benchmarks/programs/text.h
endef

# This file is read before the one that defines the SDK's variables, so these stand for them.
BENCH_SDK_C := $(BUILD)/bin/pnacl-cc $(BUILD)/lib/pnacl/lib/libc.a
BENCH_SDK_CXX := $(BENCH_SDK_C) $(BUILD)/lib/pnacl/lib/libc++.a

$(eval $(call bench_rules,native,,NATIVE,| $(BUILD)/packages.stamp,| $(PEER_LIBCXX) $(BUILD)/packages.stamp))
$(eval $(call bench_rules,pnacl,.pexe,PNACL,$(BENCH_SDK_C) | sdk-c,$(BENCH_SDK_CXX) | sdk))
$(eval $(call bench_rules,wasm,.wasm,WASM,| $(SIMDE),| $(SIMDE) $(PEER_LIBCXX)))
$(eval $(call bench_rules,wasm/portable,.wasm,PORTABLE,| $(BENCH_PACKAGES)))
$(patsubst %,$(BENCH_BUILD)/wasm/%.library,zstd webp sodium xxh3): benchmarks/wasm/include/smmintrin.h

# Other native builds: with Debian's libraries, with fused operations, and of a user's source.

native_program = $(call announce,Compiling $@)mkdir -p $(@D) && \
                 $(BENCH_CC_native) $< -lm $(BENCH_LINK_NATIVE) -o $@

$(BENCH_BUILD)/debian/%: benchmarks/programs/%.c $(PROGRAM_HEADER) $(LLVM_RECORD) | $(BENCH_PACKAGES)
	$(native_program) $(DEBIAN_$*)
$(BENCH_BUILD)/debian/zstd: benchmarks/programs/text.h

$(BENCH_BUILD)/fused/%: benchmarks/programs/%.c $(PROGRAM_HEADER) $(LLVM_RECORD)
	$(native_program)

$(BENCH_BUILD)/native/given/%: $(BENCH_BUILD)/native/given/%.c $(LLVM_RECORD)
	$(native_program) -w $(UNFUSED)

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

$(BENCH_BUILD)/wasmer-llvm/%.wasmu: $(BENCH_BUILD)/wasm/%.wasm $(PEERS).installed | $(MEASURE)
	$(measured) $(PEERS)/bin/wasmer compile --quiet --llvm --enable-pass-params-opt $< -o $@

$(BENCH_BUILD)/wasmer-cranelift/%.wasmu: $(BENCH_BUILD)/wasm/%.wasm $(PEERS).installed | $(MEASURE)
	$(measured) $(PEERS)/bin/wasmer compile --quiet --cranelift $< -o $@

# wasm2c writes the whole module as one C file, which leaves nothing for -flto to add. With
# "segue" it reaches memory through a segment register, which is its fastest way.
WASM2C_CC := $(BENCH_CC_native) -fno-lto -w -isystem $(PEERS)/include \
             -DWASM_RT_ALLOW_SEGUE=1 -DWASM_RT_SEGUE_FREE_SEGMENT=1
WASM2C_SOURCES := benchmarks/wasm/wasm2c_host.c $(PEERS)/share/wabt/wasm2c/*.c

$(BENCH_BUILD)/wasm2c/%: $(BENCH_BUILD)/wasm/%.wasm benchmarks/wasm/wasm2c_host.c \
                         $(PEERS).installed | $(MEASURE)
	$(measured) sh -ec '$(PEERS)/bin/wasm2c $< -n guest -o $@.c; \
	    echo "w2c_guest guest_instance;" >>$@.c; \
	    $(WASM2C_CC) $@.c $(WASM2C_SOURCES) -lm -o $@'

# The linter reads Debian's headers, so that it needs no source package.
BENCH_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard benchmarks/*/*.c benchmarks/*/*.cc))
$(BENCH_STAMPS): | $(BENCH_BUILD)/bench-lint.installed
$(BUILD)/tidy/benchmarks/programs/%.c.stamp: TIDY_FLAGS = -I/usr/include/lua5.4
$(BUILD)/tidy/benchmarks/programs/%.cc.stamp: TIDY_FLAGS = -std=c++20

# The benchmark's x86-32 part. Both sides use SSE2 and nothing later.

# It is `clang -m32`, with the cross compiler's libraries. Being static, the programs run on a machine
# that has no 32-bit C library, and spend no register on position-independent code.
BENCH_CC_native-32 := $(CLANG) --target=i686-linux-gnu -O2 -msse2 -mfpmath=sse -flto -static -pthread

LIBCXX_32 := $(BENCH_BUILD)/libc++-32
LLVM_32 := $(abspath $(LIBCXX_32))/usr/lib/llvm-$(LLVM_VERSION)
BENCH_CXX_native-32 := $(subst clang,clang++,$(BENCH_CC_native-32)) -stdlib=libc++ -nostdinc++ \
                       -isystem $(LLVM_32)/include/c++/v1 -L$(LLVM_32)/lib

$(LIBCXX_32)/unpacked: make/optional/libc++.packages $(LLVM_RECORD)
	$(call announce,Unpacking libc++ for x86-32)
	grep -v wasm32 $< | scripts/unpack-packages $(@D) i386 -
	@touch $@

COMPILER_32 := $(BUILD)/cross/x86-32.installed
$(eval $(call bench_rules,native-32,,NATIVE,| $(COMPILER_32),| $(COMPILER_32) $(LIBCXX_32)/unpacked))

$(BENCH_BUILD)/aot-32/%.image: $(BENCH_BUILD)/pnacl/%.pexe $(BUILD)/bin/pnacl-translate \
                               $(BUILD)/libexec/pnacl/pnacl-loader | $(MEASURE) cross-x86-32
	$(measured) $(BUILD)/bin/pnacl-translate -arch x86-32 $< -o $@

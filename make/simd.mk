# The headers of intrinsics, and the tests of reserved operations.

SIMD_HEADERS := $(SYSROOT)/simd/immintrin.h

$(SIMD_HEADERS): $(wildcard sdk/simd/*) $(LLVM_RECORD) | $(BUILD)/packages.stamp
	$(call announce,Installing the headers of intrinsics)
	sdk/simd/prepare-headers $(@D)

$(BUILD)/tests/unit/operations_test: $(call archives,pexe)

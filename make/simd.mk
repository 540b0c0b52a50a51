# The headers of intrinsics, and the tests of reserved operations.

SIMD_HEADERS := $(SYSROOT)/simd/immintrin.h

$(SIMD_HEADERS): $(wildcard sdk/simd/*) $(LLVM_RECORD) | $(BUILD)/packages.stamp
	$(call announce,Installing the headers of intrinsics)
	sdk/simd/prepare-headers $(@D)

$(BUILD)/tests/unit/operations_test: $(call archives,pexe)

.PHONY: test-simd-libraries
test-simd-libraries: test-inputs ## build and run libjpeg-turbo, Eigen and others with their intrinsics
	scripts/install-packages make/optional/simd-libraries.packages
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest tests/simd/real_libraries.py

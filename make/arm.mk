# Cross builds for the ARM targets, and their tests on an emulated machine with a real kernel.

ARM_TARGETS := aarch64 armv7
TRIPLE_aarch64 := aarch64-linux-gnu
TRIPLE_armv7 := arm-linux-gnueabihf
DEBIAN_aarch64 := arm64
DEBIAN_armv7 := armhf

.PHONY: test-arm arm-machine $(addprefix cross-,$(ARM_TARGETS))

# The guest libraries' tests would double the time. ARM_TESTS=tests runs them too.
ARM_TESTS ?= --ignore tests/sdk
test-arm: test-inputs arm-machine ## run the portable tests on AArch64 and ARMv7, in qemu
	PNACL_BUILD=$(abspath $(BUILD)) PNACL_TARGETS='$(ARM_TARGETS)' \
	    $(PYTHON) -m pytest -n $(shell nproc) -m portable $(ARM_TESTS)

$(BUILD)/arm/tools.stamp: make/optional/arm.packages | $(BUILD)/packages.stamp
	scripts/install-packages $<
	@mkdir -p $(@D) && touch $@

$(BUILD)/arm/%/unpacked: make/optional/arm-target.packages $(LLVM_RECORD)
	$(call announce,Unpacking the libraries of $*)
	scripts/unpack-packages $(@D) $(DEBIAN_$*) $<
	@touch $@

$(BUILD)/arm/system/unpacked:
	$(call announce,Unpacking a kernel for AArch64)
	{ echo busybox-static; scripts/debian-apt apt-cache depends linux-image-cloud-arm64:arm64 | \
	    sed -n 's/.*Depends: \(linux-image[^:]*\).*/\1/p'; } | scripts/unpack-packages $(@D) arm64 -
	@touch $@

# What `make cross-aarch64` and `make cross-armv7` build, under build/aarch64 and build/armv7.
CROSS_PROGRAMS ?= bin/pnacl-run libexec/pnacl/pnacl-sandbox libexec/pnacl/pnacl-loader \
                  libexec/pnacl/pnacl-baseline tests/unit/filter_test tests/unit/waits_test

cross-aarch64: ## build the runtime for AArch64
cross-armv7: ## build the runtime for ARMv7
$(addprefix cross-,$(ARM_TARGETS)): ROOT = $(BUILD)/arm/$*
$(addprefix cross-,$(ARM_TARGETS)): cross-%: $(BUILD)/arm/%/unpacked $(BUILD)/arm/tools.stamp
	$(call announce,Building for $*)
	MAKEFLAGS= $(MAKE) $(SILENTLY) -j$(shell nproc) BUILD=$(BUILD)/$* \
	    CC=$(TRIPLE_$*)-gcc AR=$(TRIPLE_$*)-ar BUILD_CC=$(CC) \
	    CFLAGS='-O2 -isystem $(ROOT)/usr/include -isystem $(ROOT)/usr/include/$(TRIPLE_$*)' \
	    LDFLAGS='-L$(ROOT)/usr/lib/$(TRIPLE_$*) -Wl,--allow-shlib-undefined' \
	    LOADER_LLVM=-l:libLLVM.so.$(LLVM_VERSION).1 $(addprefix $(BUILD)/$*/,$(CROSS_PROGRAMS))

arm-machine: $(addprefix cross-,$(ARM_TARGETS)) $(BUILD)/arm/system/unpacked
	tests/arm/make-initrd $(BUILD) >$(BUILD)/arm/initrd

# Cross builds from x86-64. `make cross-TARGET` writes build/TARGET, and takes Debian's libraries for
# that target from build/cross/TARGET.

ARM_TARGETS := aarch64 armv7
CROSS_TARGETS := x86-32 $(ARM_TARGETS)

# For each target: its compiler's prefix, and Debian's names for it and for its libraries' folder.
COMPILER_x86-32 := i686-linux-gnu
DEBIAN_x86-32 := i386
FOLDER_x86-32 := i386-linux-gnu

COMPILER_aarch64 := aarch64-linux-gnu
DEBIAN_aarch64 := arm64
FOLDER_aarch64 := aarch64-linux-gnu

COMPILER_armv7 := arm-linux-gnueabihf
DEBIAN_armv7 := armhf
FOLDER_armv7 := arm-linux-gnueabihf

# On ARM the loader takes LLVM from the machine. On x86-32 it holds its own, as on x86-64.
CROSS_ROOT = $(BUILD)/cross/$*
SETTINGS_x86-32 = LOADER_LLVM_FOLDER=$(CROSS_ROOT)$(LLVM)/lib
SETTINGS_aarch64 := LOADER_LLVM=-l:libLLVM.so.$(LLVM_VERSION).1
SETTINGS_armv7 := $(SETTINGS_aarch64)

CROSS_PROGRAMS ?= bin/pnacl-run libexec/pnacl/pnacl-sandbox libexec/pnacl/pnacl-loader \
                  libexec/pnacl/pnacl-baseline tests/unit/filter_test tests/unit/waits_test

# $(call cross_make,GOALS) is a recipe whose stem is the target.
cross_make = MAKEFLAGS= $(MAKE) $(SILENTLY) -j$(shell nproc) BUILD=$(BUILD)/$* \
    CC=$(COMPILER_$*)-gcc AR=$(COMPILER_$*)-ar BUILD_CC=$(CC) $(SETTINGS_$*) \
    CFLAGS='-O2 -isystem $(CROSS_ROOT)/usr/include -isystem $(CROSS_ROOT)/usr/include/$(FOLDER_$*)' \
    LDFLAGS='-L$(CROSS_ROOT)/usr/lib/$(FOLDER_$*) -Wl,--allow-shlib-undefined' $1

.PHONY: $(addprefix cross-,$(CROSS_TARGETS))
cross-x86-32: ## build the runtime for x86-32
cross-aarch64: ## build the runtime for AArch64
cross-armv7: ## build the runtime for ARMv7
$(addprefix cross-,$(CROSS_TARGETS)): cross-%: $(BUILD)/cross/%/unpacked
	$(call announce,Building for $*)
	$(call cross_make,$(addprefix $(BUILD)/$*/,$(CROSS_PROGRAMS)))

$(BUILD)/cross/%.installed: make/optional/%.packages | $(BUILD)/packages.stamp
	scripts/install-packages $<
	@mkdir -p $(@D) && touch $@

$(BUILD)/cross/x86-32/unpacked: make/optional/x86-32-libraries.packages | $(BUILD)/cross/x86-32.installed
$(ARM_TARGETS:%=$(BUILD)/cross/%/unpacked): make/optional/arm-libraries.packages \
                                            | $(BUILD)/cross/arm.installed
$(BUILD)/cross/%/unpacked: make/optional/cross-libraries.packages $(LLVM_RECORD)
	$(call announce,Unpacking the libraries of $*)
	cat $(filter %.packages,$^) | scripts/unpack-packages $(@D) $(DEBIAN_$*) -
	@touch $@

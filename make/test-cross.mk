# Tests of the cross builds. x86-32 runs on this machine, and ARM on an emulated one with a real kernel.

.PHONY: test-x86-32 escapes-x86-32 test-arm arm-machine

# $(call test_on,TARGETS,PYTEST'S ARGUMENTS)
test_on = PNACL_BUILD=$(abspath $(BUILD)) PNACL_TARGETS='$1' \
          $(PYTHON) -m pytest -n $(shell nproc) $2

X86_32_TESTS ?= tests
test-x86-32: test-inputs escapes-x86-32 ## run the portable, litmus and second-wall tests on x86-32
	$(call test_on,x86-32,-m 'portable or native' $(X86_32_TESTS))

escapes-x86-32: escapes-%: cross-%
	$(call cross_make,escapes)

# The guest libraries' tests would double the time. ARM_TESTS=tests runs them too.
ARM_TESTS ?= --ignore tests/sdk
test-arm: test-inputs arm-machine ## run the portable tests on AArch64 and ARMv7, in qemu
	$(call test_on,$(ARM_TARGETS),-m portable $(ARM_TESTS))

$(BUILD)/arm/system/unpacked:
	$(call announce,Unpacking a kernel for AArch64)
	{ echo busybox-static; scripts/debian-apt apt-cache depends linux-image-cloud-arm64:arm64 | \
	    sed -n 's/.*Depends: \(linux-image[^:]*\).*/\1/p'; } | scripts/unpack-packages $(@D) arm64 -
	@touch $@

arm-machine: $(addprefix cross-,$(ARM_TARGETS)) $(BUILD)/arm/system/unpacked
	tests/cross/make-initrd $(BUILD) >$(BUILD)/arm/initrd

# pnacl-opt, and the tests of the simplification passes.

programs: $(BUILD)/bin/pnacl-opt
test-inputs: sdk-c

$(BUILD)/bin/pnacl-opt: LIBRARIES = $(LLVM_LIBRARIES)
$(BUILD)/bin/pnacl-opt: $(BUILD)/objects/programs/pnacl-opt.o $(call objects,programs/shared) \
                        $(call archives,simplify pexe confine base)
	$(link)

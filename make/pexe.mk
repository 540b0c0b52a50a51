# The tools over the pexe format.

PEXE_TOOLS := $(addprefix $(BUILD)/bin/,pnacl-abicheck pnacl-dis pnacl-finalize)
programs: $(PEXE_TOOLS)

$(BUILD)/bin/pnacl-finalize: LIBRARIES = $(LLVM_LIBRARIES)
$(PEXE_TOOLS): $(BUILD)/bin/%: $(BUILD)/objects/programs/%.o $(call objects,programs/shared) \
                               $(call archives,pexe confine base)
	$(link)

$(BUILD)/tests/unit/pexe_test: $(call archives,pexe)

# The loader process, and the translator in it.

LOADER := $(BUILD)/libexec/pnacl/pnacl-loader
programs: $(LOADER)

$(LOADER): LIBRARIES = $(LLVM_LIBRARIES)
$(LOADER): $(BUILD)/objects/programs/pnacl-loader.o \
           $(call archives,loader translator pexe sandbox protocol base)
	$(link)

SOURCE_FLAGS += -I$(BUILD)/generated
$(BUILD)/objects/translator/machine.o $(BUILD)/tidy/translator/machine.c.stamp: \
    $(BUILD)/generated/known_cpus.inc
$(BUILD)/generated/known_cpus.inc: scripts/list-cpus | $(BUILD)/packages.stamp
	@mkdir -p $(@D)
	$< >$@

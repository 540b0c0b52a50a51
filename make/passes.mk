# pnacl-opt, and the tests of the simplification passes.

programs: $(BUILD)/bin/pnacl-opt
test-inputs: sdk-c

$(BUILD)/bin/pnacl-opt: LIBRARIES = $(LLVM_LIBRARIES)
$(BUILD)/bin/pnacl-opt: $(BUILD)/objects/programs/pnacl-opt.o $(call objects,programs/shared) \
                        $(call archives,translator pexe sandbox base)
	$(link)

TORTURE := $(BUILD)/torture

$(TORTURE)/sources/unpacked:
	scripts/install-packages make/optional/torture.packages
	@mkdir -p $(@D)
	tar -xf /usr/src/gcc-12/gcc-12*.tar.xz -C $(@D) --strip-components=5 --no-same-owner \
	    --wildcards '*/gcc/testsuite/gcc.c-torture/execute'
	@touch $@

.PHONY: test-torture
test-torture: programs sdk-c $(TORTURE)/sources/unpacked ## run GCC's C torture tests as pexes
	$(PYTHON) tests/torture/torture.py --sources $(TORTURE)/sources --bin $(BUILD)/bin \
	    --work $(TORTURE) --jobs $(shell nproc) $(TORTURE_FLAGS)

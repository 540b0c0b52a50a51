# The benchmark of readdir, stat and open.

FILE_CALLS := $(BUILD)/benchmarks/file_calls

.PHONY: benchmark-files
benchmark-files: programs $(FILE_CALLS)/native $(FILE_CALLS)/image ## compare readdir, stat and open with native
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.file_calls

$(FILE_CALLS)/native: $(BUILD)/objects/benchmarks/file_calls.o
	$(link)

$(FILE_CALLS)/image: benchmarks/file_calls.c $(SDK_C) $(BUILD)/bin/pnacl-translate | programs
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -O2 $< -o $(@D)/pexe
	$(BUILD)/bin/pnacl-translate $(@D)/pexe -o $@

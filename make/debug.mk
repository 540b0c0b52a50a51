# pnacl-gdb, and the tests and the benchmark of debug information.

GDB_FRAMES := $(BUILD)/libexec/pnacl/pnacl-sandbox.frames
programs: $(BUILD)/bin/pnacl-gdb $(GDB_FRAMES)

# It reads pnacl-run's options with pnacl-run's own code.
$(BUILD)/objects/programs/pnacl-run.a: $(filter-out %/main.o,$(call objects,programs/pnacl-run))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/pnacl-gdb: LIBRARIES = $(STATIC_LINKING) -ljansson $(RUNTIME_LIBRARIES)
$(BUILD)/bin/pnacl-gdb: $(BUILD)/objects/programs/pnacl-gdb.o $(call archives,programs/pnacl-run) \
                        $(call objects,programs/shared) $(call archives,runtime image protocol base)
	$(link)

# gdb needs the sandbox's unwind tables. With its names too, a breakpoint on the guest's malloc would
# also stop in the sandbox's, so one name stands for all of its code.
$(GDB_FRAMES): $(BUILD)/libexec/pnacl/pnacl-sandbox
	$(shell $(CC) -print-prog-name=objcopy) --strip-all --add-symbol '<sandbox>=.text:0,function,global' $< $@

$(BUILD)/tests/unit/places_test: $(call archives,image)

# The benchmark's own pexes have -g, so these are the same programs without it.
BENCH_CC_plain := $(filter-out -g,$(BENCH_CC_pnacl))
BENCH_CXX_plain := $(filter-out -g,$(BENCH_CXX_pnacl))
$(eval $(call bench_rules,plain,.pexe,PNACL,$(BENCH_SDK_C) | sdk-c,$(BENCH_SDK_CXX) | sdk))

DEBUG_PROGRAMS ?= hello raytrace containers lua sqlite
.PHONY: benchmark-debug
benchmark-debug: programs $(foreach folder,pnacl plain,$(DEBUG_PROGRAMS:%=$(BENCH_BUILD)/$(folder)/%.pexe)) ## show what -g costs in speed and in a cached start
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m benchmarks.debug_information $(DEBUG_PROGRAMS)

DEBUG_GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/debug/*.c tests/debug/*.cc))
$(DEBUG_GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(DEBUG_GUEST_STAMPS): | sdk
$(BUILD)/tidy/tests/debug/host/%: TIDY_FLAGS = -Iruntime -DHAS_SOURCE_FRAMES

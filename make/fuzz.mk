# Each tests/fuzz/NAME.c is a libFuzzer target, run by `make fuzz-NAME`. They are built in a tree of
# their own, where the corpora and the findings stay too.

FUZZ_SECONDS ?= 60
FUZZ_LENGTH ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_RUNS := $(FUZZ_NAMES:%=fuzz-%)
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzz-packages fuzz-programs $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS) ## run each fuzzer for FUZZ_SECONDS

fuzz-packages: packages
	scripts/install-packages make/optional/fuzz.packages

fuzz-programs: fuzz-packages
	$(MAKE) BUILD=$(FUZZ) CC=$(CLANG) CFLAGS='$(FUZZ_CFLAGS)' WARNINGS= IS_FUZZ_TREE=1 \
	    $(FUZZ_NAMES:%=$(FUZZ)/%)

$(FUZZ_RUNS): fuzz-%: fuzz-programs
	@mkdir -p $(FUZZ)/$*.corpus $(FUZZ)/$*.seeds
	$(FUZZ)/$* $(FUZZ_LENGTH) -timeout=10 -artifact_prefix=$(FUZZ)/$*. \
	    $(FUZZ_OPTIONS) $(FUZZ)/$*.corpus $(FUZZ)/$*.seeds

# The other targets read their input as a list of choices, and start from nothing.
fuzz-reader: $(patsubst tests/pexe/%.ll,$(FUZZ)/reader.seeds/%.pexe,$(wildcard tests/pexe/*.ll))
fuzz-old_bitcode: $(FUZZ)/old_bitcode.seeds/program.bc
fuzz-debug: $(FUZZ)/debug.seeds/traps.pexe
fuzz-baseline: $(FUZZ)/baseline.seeds/random1.pexe
fuzz-image: $(FUZZ)/image.seeds/everything.image $(FUZZ)/image.seeds/everything.code \
            $(FUZZ)/image.seeds/growing.code
fuzz-channels fuzz-irt fuzz-vars: FUZZ_OPTIONS = -max_len=2048 -len_control=0
fuzz-events: FUZZ_OPTIONS = -seed_inputs=tests/fuzz/events.jsonl
fuzz-player: FUZZ_OPTIONS = -max_len=256
fuzz-vars: FUZZ_OPTIONS += -dict=tests/fuzz/vars.dictionary
fuzz-serve: FUZZ_OPTIONS = -max_len=1024 -dict=tests/fuzz/serve.dictionary

$(FUZZ)/reader.seeds/%.pexe: tests/pexe/%.ll $(BUILD)/bin/pnacl-finalize
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-finalize --keep-names $< -o $@

$(FUZZ)/debug.seeds/traps.pexe: tests/debug/traps.c | sdk-c
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-cc -g $< -o $@

$(FUZZ)/old_bitcode.seeds/program.bc: tests/pexe/old_bitcode.py
	@mkdir -p $(@D)
	$(PYTHON) $< >$@

$(FUZZ)/baseline.seeds/random1.pexe: $(wildcard tests/translator/random_*.py) $(BUILD)/bin/pnacl-finalize
	@mkdir -p $(@D)
	cd $(@D) && PNACL_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(CURDIR)/tests \
	    $(PYTHON) -B $(CURDIR)/tests/translator/random_module.py $$(seq 30)

$(FUZZ)/image.seeds/%.image: $(FUZZ)/reader.seeds/%.pexe programs
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-translate $< -o $@

# The JIT's cache entry. It does not matter how the guest ends.
$(FUZZ)/image.seeds/growing.image: $(FUZZ)/reader.seeds/everything.pexe programs
	@rm -rf $(FUZZ)/cache && mkdir -p $(@D)
	PNACL_CACHE_DIR=$(FUZZ)/cache $(BUILD)/bin/pnacl-run --tier baseline --timeout 5 $< 2>/dev/null || true
	cp $(FUZZ)/cache/*.image $@

# The code ends the file, and its size is in the header.
$(FUZZ)/image.seeds/%.code: $(FUZZ)/image.seeds/%.image
	tail -c $$(($$(od -An -tu8 -j48 -N8 $<))) $< >$@

ifdef IS_FUZZ_TREE
fuzz_support = $(patsubst %,$(BUILD)/objects/tests/fuzz/support/%.o,$1)
# Objects, not archives, so that a name which both sides define is an error.
HOST_SIDE := $(call objects,runtime runtime/*) $(call fuzz_support,host)
SANDBOX_SIDE := $(call objects,irt irt/pepper irt/pepper/gl irt/posix sandbox sandbox/processors confine) \
                $(BUILD)/objects/generated/filters.o $(BUILD)/objects/generated/gl/encoders.o

$(SANDBOX_SIDE): COMPILE_FLAGS += -include tests/fuzz/support/sandbox_side.h

$(FUZZ_NAMES:%=$(BUILD)/%): LIBRARIES = $(SANDBOX_LIBRARIES) $(RUNTIME_LIBRARIES) \
                                        $(REPLACED:%=-Wl,--wrap=%)
$(FUZZ_NAMES:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/objects/tests/fuzz/%.o $(call fuzz_support,fuzz) \
                                        $(call objects,base image protocol)
	$(link)

$(BUILD)/reader $(BUILD)/old_bitcode: $(call objects,pexe pexe/operations)
$(BUILD)/debug: $(HOST_SIDE) $(patsubst %,$(BUILD)/objects/%.o,loader/source_frames pexe/debug_tail)
$(BUILD)/baseline: $(call objects,pexe pexe/operations translator translator/baseline \
                                   translator/baseline/*)
$(BUILD)/image $(BUILD)/irt: $(HOST_SIDE) $(SANDBOX_SIDE) $(call fuzz_support,forked_sandbox)
$(BUILD)/image $(BUILD)/irt: REPLACED = process_start _exit
$(BUILD)/irt: $(call fuzz_support,application arguments folders)
$(BUILD)/channels: $(HOST_SIDE) $(call fuzz_support,application folders hostile_loader hostile_sandbox)
$(BUILD)/channels: REPLACED = process_start process_kill process_reap prlimit64
$(BUILD)/player $(BUILD)/events: $(call objects,runtime) \
    $(patsubst %,$(BUILD)/objects/runtime/instance/%.o,player event_queue)
$(BUILD)/player: REPLACED = process_kill
$(BUILD)/events: $(patsubst %,$(BUILD)/objects/programs/pnacl-run/%.o,script keys)
$(BUILD)/events: SANDBOX_LIBRARIES += -ljansson
$(BUILD)/vars: $(SANDBOX_SIDE) $(BUILD)/objects/runtime/memory_file.o
$(BUILD)/vars: REPLACED = _exit
$(BUILD)/vars: SANDBOX_LIBRARIES += -ljansson
$(BUILD)/serve: $(patsubst %,$(BUILD)/objects/programs/pnacl-serve/%.o,commands headers html outbox screen)
$(BUILD)/serve: SANDBOX_LIBRARIES += $(SERVE_LIBRARIES)
endif

# Each tests/fuzz/NAME.c is a libFuzzer target, run by `make fuzz-NAME`. One that needs more than
# base/ and pexe/ adds those sources as prerequisites of $(BUILD)/fuzz/NAME.

FUZZ_SECONDS ?= 60
FUZZ_RUNS := $(patsubst tests/fuzz/%.c,fuzz-%,$(wildcard tests/fuzz/*.c))
FUZZ_SEEDS := $(patsubst tests/pexe/%.ll,$(BUILD)/fuzz/seeds/%.pexe,$(wildcard tests/pexe/*.ll))

.PHONY: fuzz fuzz-packages $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS) ## run each fuzzer for FUZZ_SECONDS

fuzz-packages: packages
	scripts/install-packages make/optional/fuzz.packages

$(BUILD)/fuzz/seeds/%.pexe: tests/pexe/%.ll $(BUILD)/bin/pnacl-finalize
	@mkdir -p $(@D)
	$(BUILD)/bin/pnacl-finalize --keep-names $< -o $@

$(BUILD)/fuzz/%: tests/fuzz/%.c $(wildcard base/*.[ch] pexe/*.[ch]) | fuzz-packages
	@mkdir -p $(@D)
	clang-19 $(SOURCE_FLAGS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    -o $@ $(filter %.c,$^) $(LIBRARIES)

$(FUZZ_RUNS): fuzz-%: $(BUILD)/fuzz/% $(FUZZ_SEEDS)
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$<. $<.corpus $(BUILD)/fuzz/seeds

# What the tests of the host side need.

.PHONY: host-test-inputs test-leaks

HOST_FAKES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/host/fakes/*.c))
HOST_GUESTS := $(wildcard tests/host/guests/*.c)

test-inputs test-unit: host-test-inputs
host-test-inputs: $(HOST_FAKES) $(HOST_GUESTS:tests/host/guests/%.c=$(BUILD)/tests/host/%.image)

$(BUILD)/tests/host/fakes/%: $(BUILD)/objects/tests/host/fakes/%.o $(call archives,protocol base)
	$(link)

host-test-inputs: $(BUILD)/tests/host/fakes/pnacl-baseline
$(BUILD)/tests/host/fakes/pnacl-baseline: | $(BUILD)/tests/host/fakes/pnacl-loader
	ln -sf pnacl-loader $@

$(BUILD)/tests/host/%.pexe: tests/host/guests/%.c $(SDK_C)
	@mkdir -p $(@D)
	$(call announce,Compiling $< to a pexe)
	$(BUILD)/bin/pnacl-cc -O2 -g $< -o $@

$(BUILD)/tests/host/%.image: $(BUILD)/tests/host/%.pexe $(BUILD)/bin/pnacl-translate $(LOADER)
	$(call announce,Translating $<)
	$(BUILD)/bin/pnacl-translate $< -o $@

$(HOST_GUESTS:%=$(BUILD)/tidy/%.stamp): TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(HOST_GUESTS:%=$(BUILD)/tidy/%.stamp): $(GUEST_HEADERS)

EMBEDDING_TESTS := $(patsubst %,tests/unit/%_test,calls damaged_image hostile_sandbox instance player)
RUNTIME_TESTS := $(EMBEDDING_TESTS) $(patsubst %,tests/unit/%_test,broker broker_errors host_parsing)
# The build whose helpers and guests they use.
TESTED_BUILD ?= $(BUILD)

$(RUNTIME_TESTS:%=$(BUILD)/%): LIBRARIES = $(RUNTIME_LIBRARIES)
$(RUNTIME_TESTS:%=$(BUILD)/%): $(RUNTIME_PARTS)
$(RUNTIME_TESTS:%=$(BUILD)/objects/%.o) $(RUNTIME_TESTS:%=$(BUILD)/tidy/%.c.stamp): \
    private SOURCE_FLAGS += -DBUILD_FOLDER='"$(abspath $(TESTED_BUILD))"'
$(RUNTIME_TESTS:%=$(BUILD)/objects/%.o): private WARNINGS += -Wno-missing-field-initializers

LEAK_BUILD := $(BUILD)/leaks
test-leaks: programs host-test-inputs $(BUILD)/tests/pepper/probe.image $(BUILD)/tests/unit/instance_test ## start 10,000 instances, and test libpnacl under sanitizers
	$(MAKE) BUILD=$(LEAK_BUILD) TESTED_BUILD=$(BUILD) $(RUNTIME_TESTS:%=$(LEAK_BUILD)/%) \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	@set -e; for test in $(BUILD)/tests/unit/instance_test $(RUNTIME_TESTS:%=$(LEAK_BUILD)/%); do \
	    $$test 13334; done # a quarter of the starts are meant to fail

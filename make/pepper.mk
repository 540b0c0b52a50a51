# The Pepper host, which is part of the sandbox.

SANDBOX_LIBRARIES += -lpng -lz

$(BUILD)/tests/unit/pepper_text_test: $(BUILD)/objects/irt/pepper/text.o

.PHONY: bench-messages
bench-messages: programs sdk-c ## measure Pepper messages, small and long
	PNACL_BUILD=$(abspath $(BUILD)) $(PYTHON) benchmarks/messages.py

PEPPER_GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/pepper/guest/*.c))
$(PEPPER_GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -D_GNU_SOURCE
$(PEPPER_GUEST_STAMPS): | sdk-c

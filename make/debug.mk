# Debugging: the guests of its tests.

DEBUG_GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/debug/*.c tests/debug/*.cc))
$(DEBUG_GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS)
$(DEBUG_GUEST_STAMPS): | sdk

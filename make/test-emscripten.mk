# The guests that show and test coroutines and the optional passes, for clang-tidy.

OPTIONAL_PASS_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,examples/coroutines.c \
                          $(wildcard tests/emscripten/guests/*.c tests/emscripten/guests/*.cc))
$(OPTIONAL_PASS_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -D_GNU_SOURCE
$(OPTIONAL_PASS_STAMPS): $(GUEST_HEADERS)

# The Pepper host, which is part of the sandbox. Base64 comes from the C library's libresolv.

SANDBOX_LIBRARIES += -ljansson -lpng -lz -lresolv

PEPPER_GUEST_STAMPS := $(patsubst %,$(BUILD)/tidy/%.stamp,$(wildcard tests/pepper/guest/*.c))
$(PEPPER_GUEST_STAMPS): TIDY_FLAGS = $(GUEST_TIDY_FLAGS) -D_GNU_SOURCE
$(PEPPER_GUEST_STAMPS): | sdk-c

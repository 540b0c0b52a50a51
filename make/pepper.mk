# The Pepper host, which is part of the sandbox. Base64 comes from the C library's libresolv.

SANDBOX_LIBRARIES += -ljansson -lpng -lz -lresolv

# The modules of the tests and of the benchmark are guest code.
$(BUILD)/tidy/tests/pepper/%.stamp: TIDY_FLAGS = -std=gnu17 -Isdk/include -idirafter tests/pepper

// How a failure travels: a function fills in a message and returns false.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

struct error {
    char message[512]; // one line that says where and what, with no full stop
    int cause;         // the errno that the message describes, or 0
};

PRINTF_LIKE(2) void error_set(struct error *error, const char *format, ...);

// Appends the description of errno, which it leaves unchanged.
PRINTF_LIKE(2) void error_set_errno(struct error *error, const char *format, ...);

// Puts "context: " before the message that is already there.
PRINTF_LIKE(2) void error_add_context(struct error *error, const char *format, ...);

// For `return FAIL(error, ...)`. They are macros so that compilers can see the result.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
#define FAIL_WITHIN(...) (error_add_context(__VA_ARGS__), false)

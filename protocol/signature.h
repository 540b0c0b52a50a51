// The type of a function that is called across the sandbox's wall, written as "RESULT(PARAMETERS)"
// with one letter for each.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNATURE_WORD_LIMIT 16 // parameters in C, where a buffer is two
#define SIGNATURE_TEXT_SIZE (SIGNATURE_WORD_LIMIT + sizeof "v()")

enum value_type {
    TYPE_VOID = 'v',
    TYPE_I32 = 'i',
    TYPE_I64 = 'l',
    TYPE_FLOAT = 'f',
    TYPE_DOUBLE = 'd',
    TYPE_STRING = 's',
    TYPE_POINTER = 'p',
    // A pointer and a size_t, for the callee to read, to write, or both.
    TYPE_INPUT = 'r',
    TYPE_OUTPUT = 'w',
    TYPE_UPDATE = 'u',
    // The library supplies these to a host function, and the guest does not see them.
    TYPE_CONTEXT = 'c',
    TYPE_INSTANCE = 'h',
};

// Each use allows other types.
enum signature_use {
    SIGNATURE_OF_EXPORT,
    SIGNATURE_OF_IMPORT,
    SIGNATURE_OF_HOST_FUNCTION,
};

struct signature {
    char result;
    char parameters[SIGNATURE_WORD_LIMIT + 1]; // zero-ended
};

bool signature_parse(const char *text, enum signature_use use, struct signature *signature);

// Whether a host may call an export as `wanted`. It may say more about a bare pointer than the
// guest did: that it is a string, an opaque i32, or with the i32 after it a buffer.
bool signature_refines(const struct signature *wanted, const struct signature *published);

// Whether an import is the host function, without the parameters that the library supplies.
bool signature_imports(const struct signature *import, const struct signature *host_function);

static inline bool type_is_buffer(char type)
{
    return type == TYPE_INPUT || type == TYPE_OUTPUT || type == TYPE_UPDATE;
}

// What the public functions share: options that grow from release to release, and errors.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "runtime/pnacl.h"

// An error, and whose fault it is.
struct failure {
    struct error error;
    pnacl_error_kind kind; // zero is PNACL_ERROR_SYSTEM
};

// For `return REFUSE(failure, ...)`. Plain FAIL on its error blames the system.
#define FAIL_AS(failure, why, ...) ((failure)->kind = (why), FAIL(&(failure)->error, __VA_ARGS__))
#define REFUSE(failure, ...) FAIL_AS(failure, PNACL_ERROR_REFUSED, __VA_ARGS__)
#define MISUSE(failure, ...) FAIL_AS(failure, PNACL_ERROR_USAGE, __VA_ARGS__)

// If memory or a thread was refused, adds the settings of the machine that may be why.
void error_name_restrictions(struct error *error);

// Hands a failure to the caller, who may not want it. A lack of memory is always the system's
// fault. Returns false.
bool failure_export(const struct failure *failure, pnacl_error *error);

// Copies the caller's options, which begin with their size and may be null, older or newer.
// A new field must lie past the last release's size, not in its padding, which may hold anything.
bool options_import(void *options, size_t size, const void *given, struct failure *failure);

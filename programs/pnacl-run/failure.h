// pnacl-run's own failures, in the form that the library gives its failures.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "runtime/pnacl.h"

// Returns false.
static inline bool fail_as(pnacl_error_kind kind, const struct error *cause, pnacl_error *error)
{
    error->kind = kind;
    text_copy_printable(error->message, sizeof error->message, cause->message,
                        sizeof cause->message);
    return false;
}

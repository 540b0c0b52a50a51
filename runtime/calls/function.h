// The application's calls to the guest's functions.
#pragma once

#include "runtime/calls/calls.h"

struct pnacl_function {
    pnacl_function *next;
    struct calls *calls;
    uint32_t number;
    struct signature signature;
    char signature_text[SIGNATURE_TEXT_SIZE];
    // For pnacl_function_pointer. The lock of `calls` guards these.
    struct thunk *thunks;
    bool has_failed;
    pnacl_error first_failure;
};

// As pnacl_function_find.
pnacl_function *function_find(struct calls *calls, const char *name, const char *signature,
                              double seconds, struct failure *failure);

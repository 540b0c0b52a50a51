#pragma once

#include "base/error.h"

#include <llvm-c/Error.h>

// Consumes LLVM's error, if there is one, and makes it ours.
static inline bool check_llvm(LLVMErrorRef failure, const char *activity, struct error *error)
{
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    error_set(error, "%s failed: %s", activity, message);
    LLVMDisposeErrorMessage(message);
    return false;
}

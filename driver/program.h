// What pnacl-cc does to a whole program besides running passes.
#pragma once

#include "base/error.h"

#include <llvm-c/Types.h>

// Defines __call_main(count, arguments, environment) for the C library, if that is linked. It calls
// main with as many of these as main takes.
void define_main_caller(LLVMModuleRef program);

// Prints an error for each undefined symbol and each function with inline assembly, then fails with
// an empty message. Dead code must have been removed.
bool check_portable(LLVMModuleRef program, struct error *error);

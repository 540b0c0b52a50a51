#pragma once

#include "base/error.h"

#include <llvm-c/Types.h>

// Runs LLVM's optimiser over a program that has been through the pre-opt list. The module may be
// replaced by another in the same context. `part_count` is as for divide_program.
bool optimise_program(LLVMModuleRef *program, unsigned level, unsigned part_count,
                      struct error *error);

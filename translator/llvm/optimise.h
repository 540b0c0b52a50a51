// The passes between lowering and code generation.
#pragma once

#include "translator/llvm/machine.h"

#include <stdio.h>

bool optimise_module(LLVMModuleRef module, const struct target *target,
                     LLVMTargetMachineRef generator, unsigned level, struct error *error);

// Prints what is done to a unit at that level before the code generator sees it.
void optimise_describe(unsigned level, FILE *stream);

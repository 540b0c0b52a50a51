// Cuts up the parts of a function that would take LLVM quadratic time or worse.
#pragma once

#include <llvm-c/Types.h>

// Cuts very long blocks. It is for before the optimiser runs.
void reshape_for_optimiser(LLVMModuleRef module);

// Cuts very long blocks and very wide switches, and thins out very crowded joins. It is for after
// the optimiser, which would make some of them again.
void reshape_for_code_generator(LLVMModuleRef module);

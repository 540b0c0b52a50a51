// Fits guest addresses to a 64-bit processor's addressing modes.
#pragma once

#include "translator/llvm/target.h"

// Rewrites the loads and stores of optimised code. It leaves dead instructions behind.
void fold_addresses(LLVMModuleRef module, const struct target *target);

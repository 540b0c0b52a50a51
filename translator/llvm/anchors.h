// Lets neighbouring accesses share one address, on a 64-bit target.
#pragma once

#include "translator/llvm/target.h"

// It leaves dead instructions behind.
void anchor_addresses(LLVMModuleRef module, const struct target *target);

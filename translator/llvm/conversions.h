// Keeps a conversion from i64 to float at one rounding, where the optimiser has made it a vector.
#pragma once

#include "translator/llvm/target.h"

// This follows the optimiser, at every level: a reserved operation may be such a vector already.
void split_wide_conversions(LLVMModuleRef module, const struct target *target);

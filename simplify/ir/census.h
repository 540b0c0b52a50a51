// Most functions hold only pointers, floats, doubles and the ABI's integers. One look at each
// spares them the dozens of walks that remove all other types.
#pragma once

#include "simplify/ir/rewriter.h"

// Adds the entry block of each such function to the set. A block stays the same when its function
// is given a new signature.
void find_plain_functions(LLVMModuleRef module, struct pointer_map *entries);

// Moves the edges between blocks. LLVM's C API cannot change the blocks that a phi names, so a phi
// is then made again.
#pragma once

#include "base/memory.h"
#include "base/pointer_map.h"

#include <llvm-c/Core.h>

typedef ARRAY(LLVMBasicBlockRef) block_list;

block_list predecessors_of(LLVMBasicBlockRef block);

// Leaves the phis as they are.
void redirect(LLVMBasicBlockRef source, LLVMBasicBlockRef from, LLVMBasicBlockRef to);

// Maps each block that a phi names to the value from there.
struct pointer_map incoming_values(LLVMValueRef phi);

// Adds a phi to the start of a block. A predecessor that `values` lacks gives `otherwise`.
LLVMValueRef build_phi(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMTypeRef type,
                       const struct pointer_map *values, LLVMValueRef otherwise);

// Returns the instruction that followed the old phi.
LLVMValueRef replace_phi(LLVMValueRef old, LLVMValueRef new);

// Has the new predecessors of the target give each phi what `source` gave it.
void follow_edges(LLVMBuilderRef builder, LLVMBasicBlockRef source, LLVMBasicBlockRef target);

// Keeps a shuffle that is one instruction in the source from becoming several on x86.
#pragma once

#include "translator/llvm/target.h"

// Returns the same 128 bits, as a value of which LLVM knows nothing.
LLVMValueRef hide_vector(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef vector);

// This follows the optimiser, which it would only hinder.
void protect_shuffles(LLVMModuleRef module, const struct target *target);

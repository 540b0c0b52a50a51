// Builds the steps of a formula as LLVM's instructions.
#pragma once

#include "pexe/llvm/core.h"
#include "pexe/operations/formula.h"

struct formula_builder {
    const struct formula *formula;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef *values; // for each step, or null until it is built. The caller sets the arguments
};

// Builds a step, and those that it needs, unless it has a value already.
LLVMValueRef build_term(const struct formula_builder *builder, term value);

LLVMTypeRef shape_to_type(LLVMContextRef context, struct shape shape);
bool type_to_shape(LLVMTypeRef type, struct shape *shape);

// LLVM's names for a pexe's operations.
LLVMOpcode llvm_binary_opcode(enum pexe_binary_operation operation, bool is_float);
LLVMOpcode llvm_cast_opcode(enum pexe_cast cast);

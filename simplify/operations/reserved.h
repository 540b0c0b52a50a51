// Writes calls of reserved operations, and the functions that they call. See
// pexe/operations/operation.h.
#pragma once

#include "pexe/operations/operation.h"
#include "simplify/ir/build.h"

// Whether values of the type can be held in parts.
bool find_held_shape(LLVMTypeRef type, struct shape *shape);

// These go between such a value and its parts. They build only bitcasts and shuffles that move no
// lane within a part, and HoldVectors removes those.
LLVMValueRef take_held_part(struct rewriter *rewriter, LLVMValueRef whole, unsigned part);
LLVMValueRef join_held_parts(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *parts);

// A vector's first lanes, and undefined ones beyond those that it has.
LLVMValueRef resize_vector(struct rewriter *rewriter, LLVMValueRef vector, unsigned lanes);

struct operation_call {
    const char *name;
    LLVMTypeRef type; // of the result
    LLVMValueRef operands[MOST_OPERANDS];
    unsigned word; // which one of a 128-bit result
    unsigned number_count;
    uint8_t numbers[MOST_LANES];
};

// Returns null, and builds nothing, if there is no such operation on these types.
LLVMValueRef call_operation(struct rewriter *rewriter, const struct operation_call *call);

// Attributes, read and written alike on a function and on a call. Either is called their holder.
#pragma once

#include <llvm-c/Core.h>

#define FUNCTION_ATTRIBUTES ((unsigned)LLVMAttributeFunctionIndex)
#define RESULT_ATTRIBUTES 0U
#define PARAMETER_ATTRIBUTES(number) ((number) + 1U)

static inline unsigned ir_parameter_count(LLVMValueRef holder)
{
    return LLVMIsAFunction(holder) ? LLVMCountParams(holder) : LLVMGetNumArgOperands(holder);
}

// Returns null if it is absent. A call also has those of the function that it names.
LLVMAttributeRef ir_attribute(LLVMValueRef holder, unsigned index, const char *name);

void ir_add_attribute(LLVMValueRef holder, unsigned index, const char *name, uint64_t value);
void ir_add_type_attribute(LLVMValueRef holder, unsigned index, const char *name, LLVMTypeRef type);
void ir_remove_attribute(LLVMValueRef holder, unsigned index, const char *name);
void ir_clear_attributes(LLVMValueRef holder, unsigned index);

// Leaves out those that a change of signature makes untrue.
void ir_copy_attributes(LLVMValueRef to, unsigned to_index, LLVMValueRef from, unsigned from_index);

// Between two functions of one type. It leaves nothing out.
void ir_copy_all_attributes(LLVMValueRef to, LLVMValueRef from);

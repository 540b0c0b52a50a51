// Changes the types of functions and of the calls to them.
#pragma once

#include "simplify/ir/build.h"

// Says how a value crosses a call: as itself, as a wider integer, or in memory (null). A vector may
// also cross as any type of its size.
typedef LLVMTypeRef passing_rule(struct rewriter *rewriter, LLVMTypeRef type);

// Converts at the call and on entry, so that the rest of each body is unchanged.
void ir_rewrite_signatures(struct rewriter *rewriter, passing_rule *rule);

// Makes a function of the new type and gives it the old one's name, body and uses. The caller
// replaces the old parameters, copies their attributes, and deletes the old function.
LLVMValueRef ir_retype_function(struct rewriter *rewriter, LLVMValueRef function, LLVMTypeRef type);

// Builds a call or invoke of the same callee, with the old one's function attributes.
LLVMValueRef ir_retype_call(struct rewriter *rewriter, LLVMValueRef call, LLVMTypeRef type,
                            LLVMValueRef *arguments);

// Returns the type that an argument points to if it is byval, else null.
LLVMTypeRef ir_byval_type(LLVMValueRef call, unsigned number);
// Copies a byval argument to `address`, or to a new stack slot if that is null. Returns the copy.
LLVMValueRef ir_copy_byval(struct rewriter *rewriter, LLVMValueRef call, unsigned number,
                           LLVMValueRef address);

// Returns an array for free(), with room for one more.
LLVMTypeRef *ir_parameter_types(LLVMTypeRef function_type);

// Whether the function has any use but to be called.
bool ir_has_address_taken(LLVMValueRef function);

// Like ir_rewrite_signatures for one function, if all its uses are calls of its own type.
void ir_rewrite_signature(struct rewriter *rewriter, LLVMValueRef function, passing_rule *rule);

// What the two ways of lowering C++ exceptions share. They differ only in how control gets from a
// throw back to the nearest invoke; that invoke then sees a thread-local flag and goes to its
// landing pad, which asks sdk/libcxx/exceptions.cc which of its clauses matches.
//
// The module must be the whole program.
#pragma once

#include "simplify/control/unwinding.h"

struct exceptions {
    struct rewriter *rewriter;
    LLVMValueRef raise;           // starts or resumes unwinding; the scheme finishes its body
    LLVMValueRef flag, exception; // thread-local
    struct pointer_map throwers;  // the functions that an exception can come out of
};

struct exception_scheme {
    // Ends `raise`, which has set the flag.
    void (*finish_raise)(struct exceptions *exceptions);
    // Builds what replaces an invoke that can throw, and returns its result. See call_like.
    LLVMValueRef (*build_invoke)(struct exceptions *exceptions, LLVMValueRef invoke,
                                 LLVMValueRef *operands);
    // Is given each function last, with the calls in it that were no invokes.
    void (*adjust_function)(struct exceptions *exceptions, LLVMValueRef function,
                            const value_list *plain_calls);
};

void lower_exceptions(struct rewriter *rewriter, const struct exception_scheme *scheme);

bool call_can_throw(const struct exceptions *exceptions, LLVMValueRef call);

// Goes to one block if an exception is on its way, and otherwise to the other.
void branch_on_flag(struct exceptions *exceptions, LLVMBasicBlockRef unwinding,
                    LLVMBasicBlockRef normal);

// Builds a call like the invoke. The operands are its arguments and then its callee.
LLVMValueRef call_like(struct rewriter *rewriter, LLVMValueRef invoke, LLVMValueRef *operands);

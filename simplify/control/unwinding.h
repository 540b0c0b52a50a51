// What the passes share that unwind the stack by setting a flag and returning.
//
// The module must be the whole program.
#pragma once

#include "base/pointer_map.h"
#include "simplify/ir/build.h"

// Which functions an unwinding can come out of. The caller sets the first part.
struct unwinding {
    LLVMValueRef source;                       // the function that starts it
    bool (*is_barrier)(LLVMValueRef function); // whether it ends there
    bool (*is_target)(LLVMValueRef function);  // whether it may end there
    bool trusts_types; // take an indirect call to reach only functions of its own type

    // The targets, the functions whose address is taken, and all that those can call, except for
    // the barriers. That leaves out the start-up code, which must not test a flag because it runs
    // before there are thread-local variables.
    struct pointer_map exposed;
    struct pointer_map unwinders; // the source, and the exposed functions that it can come out of
    ARRAY(LLVMTypeRef) indirect_types; // of the unwinders whose address is taken
};

void unwinding_search(struct rewriter *rewriter, struct unwinding *unwinding);
void unwinding_free(struct unwinding *unwinding);

bool call_can_unwind(const struct unwinding *unwinding, LLVMValueRef call);

// The C library runs each thread and each coroutine under this function.
bool is_outermost(LLVMValueRef function);

// Rejects a module whose exceptions have not been lowered.
bool ir_require_no_invokes(struct rewriter *rewriter);

// The calls in a function, other than of intrinsics.
value_list ir_ordinary_calls(LLVMValueRef function);

// Removes the attributes that unwinding makes untrue: the function writes the flag, and returns
// with no value even if it is noreturn. LLVM would otherwise delete the test of the flag after the
// call.
void withdraw_promises(LLVMValueRef function_or_call);

// A conditional branch that is almost never taken.
LLVMValueRef branch_rarely(struct rewriter *rewriter, LLVMValueRef condition,
                           LLVMBasicBlockRef rare, LLVMBasicBlockRef usual);

// Returns from the current function with a value that nobody will use.
void return_nothing(struct rewriter *rewriter);

LLVMValueRef add_thread_local(struct rewriter *rewriter, LLVMTypeRef type, const char *name);
LLVMValueRef load_variable(struct rewriter *rewriter, LLVMValueRef variable);

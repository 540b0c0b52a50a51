// Lets a pass jump into the middle of a function, to just after a call.
#pragma once

#include "simplify/ir/build.h"

struct reentry {
    LLVMValueRef call;
    LLVMBasicBlockRef after; // what followed the call, whose block now ends with a branch here
    value_list slots;        // the allocas that hold the values which `after` can go on to use
};

typedef ARRAY(struct reentry) reentry_list;

// Splits the function after each of the calls, and moves into allocas every value that is live
// there, but for the static allocas. New edges to the `after` blocks then need no phis; mem2reg
// makes them. There must be no invoke, and the static allocas must be in a prologue.
reentry_list ir_prepare_reentries(struct rewriter *rewriter, LLVMValueRef function,
                                  const value_list *calls);
void ir_free_reentries(reentry_list *reentries);

// The one of the slots that holds the call's result, or null if that is unused.
LLVMValueRef ir_result_slot(const struct reentry *reentry);

// Moves the static allocas to a new entry block, and leaves the builder at its open end. Returns
// the old one.
LLVMBasicBlockRef ir_open_prologue(struct rewriter *rewriter, LLVMValueRef function);

bool ir_is_static_alloca(LLVMValueRef value);

// Adds a block to the current function, and leaves the builder in it.
LLVMBasicBlockRef ir_begin_block(struct rewriter *rewriter, const char *name);

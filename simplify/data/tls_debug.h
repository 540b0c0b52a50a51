#pragma once

#include "simplify/ir/build.h"

// gdb cannot find the thread pointer by itself. So an unoptimised function that uses a thread-local
// variable describes it as a local one of its own, at `address`. `described` holds the functions
// that have done so for this variable.
void describe_thread_local(struct rewriter *rewriter, LLVMValueRef global, LLVMValueRef address,
                           struct pointer_map *described);

// What a linker does with symbols.
#pragma once

#include "simplify/rewriter.h"

// Whether the program declares a function or a variable of this name, and leaves it undefined.
bool ir_is_wanted(struct rewriter *rewriter, const char *name);

// Resolves that declaration, if there is one.
void ir_provide(struct rewriter *rewriter, const char *name, LLVMValueRef address);

// Adds to llvm.used, so that the optimiser neither deletes nor retypes these.
void ir_keep_alive(struct rewriter *rewriter, const value_list *globals);

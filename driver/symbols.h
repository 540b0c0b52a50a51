// The named things in a module: functions, variables and aliases.
#pragma once

#include "pexe/llvm/core.h"

// Walks the functions, the variables, then the aliases. Gives the first for a null `global`, and
// null after the last.
LLVMValueRef next_symbol(LLVMModuleRef module, LLVMValueRef global);

#define FOR_EACH_SYMBOL(global, module)                                                            \
    for (LLVMValueRef global = NULL; ((global) = next_symbol(module, global));)

LLVMValueRef find_global(LLVMModuleRef module, const char *name);

// Whether other objects can name it.
bool is_shared_symbol(LLVMValueRef global);

// Whether the module leaves its definition to another.
bool is_reference(LLVMValueRef global);

// Whether a function or a variable names a section to be placed in.
bool has_section(LLVMValueRef global);

// Gives a C++ symbol as it is written in the source. The result is for free().
char *readable_name(const char *symbol);

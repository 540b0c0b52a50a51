// The passes over constants, variables and symbols. simplify/table.c says what each one does.
#pragma once

#include "simplify/ir/build.h"

// constants.c
pass_function expand_constant_expr, expand_tls_constant_expr, expand_constant_vectors,
    globalize_constant_vectors, remove_freeze, remove_poison;
// flatten_globals.c, sections.c and tls.c
pass_function flatten_globals, expand_sections, expand_tls;
// symbols.c
pass_function cleanup_used_globals_metadata, expand_ctors, global_cleanup, internalize_used_globals,
    resolve_aliases;

// The same as resolve_aliases, but it leaves the unused aliases for a later GlobalDCE.
pass_function bypass_aliases;

// Whether the program declares a function or a variable of this name, and leaves it undefined.
bool is_symbol_wanted(struct rewriter *rewriter, const char *name);

// Resolves that declaration, if there is one.
void provide_symbol(struct rewriter *rewriter, const char *name, LLVMValueRef address);

// Adds to llvm.used, so that the optimiser neither deletes nor retypes these.
void keep_symbols_alive(struct rewriter *rewriter, const value_list *globals);
void stop_keeping_alive(struct rewriter *rewriter, const value_list *globals);

// Adds to the start of one of LLVM's arrays, such as llvm.global_ctors.
void prepend_to_list(struct rewriter *rewriter, const char *name, const value_list *entries);

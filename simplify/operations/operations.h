// The passes that replace operations which the ABI lacks. simplify/table.c says what each one does.
#pragma once

#include "simplify/ir/build.h"

// assembly.c, atomics.c and no_exit_runtime.c
pass_function remove_asm_memory, rewrite_atomics, no_exit_runtime;
// backend.c
pass_function add_pnacl_external_decls, insert_divide_check, resolve_pnacl_intrinsics;
// intrinsics.c, integer_intrinsics.c and float_intrinsics.c
pass_function expand_intrinsics, rewrite_llvm_intrinsics, expand_arith_with_overflow, expand_fneg;
// library_calls.c
pass_function keep_library_functions, rewrite_pnacl_library_calls;
// memory.c
pass_function canonicalize_mem_intrinsics, expand_get_element_ptr, normalize_alignment,
    simplify_allocas;
// strip.c
pass_function strip_attributes, strip_debug_info, strip_metadata, strip_module_flags;

// Deletes lifetime markers and the other intrinsics that only inform the optimiser.
void remove_markers(struct rewriter *rewriter);

// Whether this is asm("" ::: "memory"). The instruction may be null.
bool is_memory_barrier(LLVMValueRef instruction);

// See passes_library_function.
char *library_function_for(LLVMValueRef intrinsic, unsigned index);

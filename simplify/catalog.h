// The function behind each pass, by the file that holds it. table.c says what each one does.
#pragma once

#include "simplify/rewriter.h"

typedef void pass_function(struct rewriter *rewriter);

// arguments.c
pass_function expand_by_val, expand_small_arguments, simplify_struct_reg_signatures;
// assembly.c
pass_function remove_asm_memory;
// asyncify.c
pass_function lower_em_asyncify;
// atomics.c
pass_function rewrite_atomics;
// backend.c
pass_function add_pnacl_external_decls, insert_divide_check, resolve_pnacl_intrinsics;
// branches.c
pass_function keep_branch_hints, switch_on_table_index;
// constants.c
pass_function expand_constant_expr, expand_tls_constant_expr, expand_constant_vectors,
    globalize_constant_vectors, remove_freeze, remove_poison;
// exceptions_by_flag.c
pass_function lower_em_exceptions;
// exceptions_by_setjmp.c
pass_function pnacl_sjlj_eh;
// flatten_globals.c
pass_function flatten_globals;
// float_intrinsics.c
pass_function expand_fneg;
// half.c
pass_function promote_half;
// i64.c
pass_function expand_i64;
// indirect_branches.c
pass_function expand_indirect_br;
// integer_intrinsics.c
pass_function expand_arith_with_overflow;
// intrinsics.c
pass_function expand_intrinsics, rewrite_llvm_intrinsics;
// large_integers.c
pass_function expand_large_integers;
// library_calls.c
pass_function keep_library_functions, rewrite_pnacl_library_calls;
// memory.c
pass_function canonicalize_mem_intrinsics, expand_get_element_ptr, normalize_alignment,
    simplify_allocas;
// no_exit_runtime.c
pass_function no_exit_runtime;
// odd_integers.c
pass_function promote_i1_ops, promote_integers;
// pointers.c
pass_function replace_ptrs_with_ints;
// setjmp.c
pass_function lower_em_setjmp;
// strip.c
pass_function lower_invoke, strip_attributes, strip_debug_info, strip_metadata, strip_module_flags;
// struct_registers.c
pass_function expand_struct_regs;
// symbols.c
pass_function cleanup_used_globals_metadata, expand_ctors, global_cleanup, internalize_used_globals,
    resolve_aliases;
// tls.c
pass_function expand_tls;
// varargs.c
pass_function expand_var_args;
// vectors.c
pass_function constant_insert_extract_element_index, expand_insert_extract_element,
    expand_shuffle_vector, fix_vector_load_store_alignment, scalarize_vectors;

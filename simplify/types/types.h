// The passes that replace types which the ABI lacks. simplify/table.c says what each one does.
#pragma once

#include "simplify/ir/build.h"

// arguments.c and varargs.c
pass_function expand_by_val, strip_by_val, expand_small_arguments, simplify_struct_reg_signatures,
    expand_var_args;
// half.c, pointers.c and struct_registers.c
pass_function promote_half, replace_ptrs_with_ints, expand_struct_regs;
// i64.c, large_integers.c and odd_integers.c
pass_function expand_i64, expand_large_integers, promote_i1_ops, promote_integers;
// vectors.c
pass_function constant_insert_extract_element_index, expand_insert_extract_element,
    expand_shuffle_vector, fix_vector_load_store_alignment, scalarize_vectors;
// held_vectors.c
pass_function hold_vectors;

bool is_illegal_vector(LLVMTypeRef type); // one that the ABI lacks
// Makes the index of an insertion or an extraction a constant in range.
instruction_rule fix_lane_index;

// Rewrites division, and conversion to and from floats, on more than 64 bits as simpler operations
// of the same width.
instruction_rule simplify_large_operation;
// Does that for a division or a conversion from a float, whatever its width.
instruction_rule simplify_by_result;

// Widens each integer of more than 64 bits to a multiple of 64. Signatures are left alone.
void promote_to_whole_words(struct rewriter *rewriter);

// Splits i64 into i32 words, or multiples of i64 into i64 words. Division and conversion to and
// from floats must be gone.
void split_into_words(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef type));

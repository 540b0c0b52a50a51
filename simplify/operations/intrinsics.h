// Computes the intrinsics that the ABI lacks, in the forms that instcombine recognises, so that the
// translator finds the processor's instruction again.
#pragma once

#include "simplify/ir/build.h"

// A call, or one lane of it.
struct intrinsic_call {
    LLVMValueRef callee;
    LLVMTypeRef type; // of the result
    LLVMValueRef arguments[3];
    unsigned argument_count;
    int variant; // from the table; each expansion says what it means
};

typedef LLVMValueRef expansion(struct rewriter *rewriter, const struct intrinsic_call *call);

// integer_intrinsics.c
expansion expand_abs, expand_extreme, expand_three_way_compare, expand_funnel_shift,
    expand_saturating, expand_saturating_shift, expand_bswap, expand_bitreverse, expand_ctpop,
    expand_ctlz, expand_cttz, expand_clmul, expand_ptrmask;

// For a scalar of any width.
LLVMValueRef count_leading_zeros(struct rewriter *rewriter, LLVMValueRef value);

// bswap, for a vector.
LLVMValueRef shuffle_bytes_of_lanes(struct rewriter *rewriter, LLVMValueRef vector);

// float_intrinsics.c
expansion expand_fabs, expand_sqrt, expand_copysign, expand_fmuladd, expand_fma, expand_minnum,
    expand_minimum, expand_minimumnum, expand_rounding, expand_rounding_to_integer,
    expand_is_fpclass, expand_saturating_conversion, expand_powi, expand_library_call,
    expand_pair_call, expand_from_fp16, expand_to_fp16;

enum rounding {
    ROUND_TO_EVEN,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_TOWARD_ZERO,
    ROUND_HALF_AWAY
};

// library_calls.c: the intrinsics that libm computes. The first argument of a call, a float or a
// double, picks the function.
bool is_in_math_library(LLVMValueRef intrinsic);
LLVMValueRef call_math_library(struct rewriter *rewriter, LLVMValueRef intrinsic,
                               LLVMValueRef *arguments, unsigned count);

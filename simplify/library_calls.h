// The intrinsics that libm computes.
#pragma once

#include "simplify/rewriter.h"

bool is_in_math_library(LLVMValueRef intrinsic);

// The first argument, a float or a double, picks the function.
LLVMValueRef call_math_library(struct rewriter *rewriter, LLVMValueRef intrinsic,
                               LLVMValueRef *arguments, unsigned count);

#pragma once

#include "simplify/rewriter.h"

// Splits i64 into i32 words, or multiples of i64 into i64 words. Division and conversion to and
// from floats must be gone.
void split_into_words(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef type));

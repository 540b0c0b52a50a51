// The operations on integers of more than 64 bits that cannot be done a word at a time.
#pragma once

#include "simplify/rewriter.h"

// Rewrites division and conversion to and from floats as simpler operations of the same width.
instruction_rule simplify_large_operation;

// The part of that which makes an integer. It serves an i64 too, and does not look at the width.
instruction_rule simplify_by_result;

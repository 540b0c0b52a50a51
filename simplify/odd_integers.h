// Integers of sizes that the ABI lacks.
#pragma once

#include "simplify/rewriter.h"

// Widens each integer of more than 64 bits to a multiple of 64. Signatures are left alone.
void promote_to_whole_words(struct rewriter *rewriter);

// Writes a function's code from its plan, in one pass over its instructions.
#pragma once

#include "translator/baseline/generate/generator.h"

// Fails if its native frame would be larger than any stack.
bool put_function(struct generator *generator, uint32_t function, bool counts_heat);

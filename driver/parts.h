// Divides a program into parts that can be optimised side by side. The division depends only on the
// program, so the output is the same on any number of cores.
#pragma once

#include "base/memory.h"

#include <llvm-c/Types.h>
#include <stdint.h>

enum {
    MOST_PARTS = 30
};

// A set of parts has one bit for each. The highest stands for the rest of the program, which is not
// optimised.
typedef uint32_t part_set;
#define THE_REST (UINT32_C(1) << 31)

struct placement {
    part_set owner;   // the one part that defines the symbol
    part_set copiers; // those that get a copy, to inline or to read constants from
    bool is_shared;   // whether any but the owner refers to it
};

struct division {
    unsigned count;                     // of parts; 0 if the program is best optimised whole
    ARRAY(struct placement) placements; // in the order of FOR_EACH_SYMBOL
};

// `wanted` is a number of parts, with 1 for the whole program, or 0 to go by its size.
struct division divide_program(LLVMModuleRef program, unsigned wanted);

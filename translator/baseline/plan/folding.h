// Reads the sums that folding.c has made.
#pragma once

#include "translator/baseline/plan/plan.h"

// base + (index << shift) + constant, in 32 bits. Either value may be NO_VALUE.
struct sum {
    uint32_t base, index; // in the plan's values
    unsigned shift;
    uint32_t constant;
};

// Any i32 that is not a folded load: one that is not folded at all is its own base.
struct sum sum_of_value(const struct plan *plan, uint32_t id);

// What an i32 addition or a member of the guest frame gives, folded or not.
struct sum sum_of_instruction(const struct plan *plan, const struct pexe_instruction *instruction);

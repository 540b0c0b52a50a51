// The steps of plan_make, in their order. Each has a file.
#pragma once

#include "translator/baseline/plan/plan.h"

void estimate_frequencies(struct plan *plan);
void count_uses(struct plan *plan);
void fold_instructions(struct plan *plan);
void find_lifetimes(struct plan *plan);
void assign_registers(struct plan *plan);
void assign_frame_places(struct plan *plan);

// The value that stands for a value's web.
static inline uint32_t web_of(struct plan *plan, uint32_t value)
{
    while (plan->values[value].web != value) {
        plan->values[value].web = plan->values[plan->values[value].web].web;
        value = plan->values[value].web;
    }
    return value;
}

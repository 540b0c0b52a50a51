// The exact set of values that are live at a few points of a function: those that running code
// must carry when it leaves or enters there.
#pragma once

#include "pexe/flow.h"

// The place just before an instruction that is no phi.
struct live_point {
    uint32_t block, instruction;
    index_list live; // indices in the body's values, rising; constants are left out
};

typedef ARRAY(struct live_point) point_list; // in the order of their instructions

// Fills in `live` for each point.
void liveness_find(const struct pexe_body *body, const struct pexe_flow *flow, point_list points);

// Null if there is no point before that instruction.
const struct live_point *liveness_point_at(point_list points, uint32_t instruction);

void liveness_free(point_list points);

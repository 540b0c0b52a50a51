// A body's control-flow graph: predecessors and dominators, in near-linear time and no recursion.
#pragma once

#include "pexe/module.h"

struct pexe_flow_block {
    uint32_t first_predecessor, predecessor_count; // one for each edge
    // A block dominates those whose positions are in [position, position + dominated_count).
    // The count is zero if the block is unreachable.
    uint32_t position, dominated_count;
};

struct pexe_flow {
    struct pexe_flow_block *blocks;
    uint32_t *predecessors;
};

struct pexe_flow pexe_analyze_flow(const struct pexe_body *body);
void pexe_free_flow(struct pexe_flow *flow);

// Every block dominates an unreachable one.
bool pexe_dominates(const struct pexe_flow *flow, uint32_t dominator, uint32_t block);

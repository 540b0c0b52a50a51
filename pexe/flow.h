// A body's control-flow graph: predecessors, an order, and dominators. The analysis takes
// near-linear time and does not recurse.
#pragma once

#include "pexe/module.h"

typedef ARRAY(uint32_t) index_list;

struct pexe_flow_block {
    uint32_t first_predecessor, predecessor_count; // one for each edge
    // A block dominates those whose positions are in [tree_position, tree_position +
    // dominated_count). The count is zero if the block is unreachable.
    uint32_t tree_position, dominated_count;
};

struct pexe_flow {
    struct pexe_flow_block *blocks;
    uint32_t *predecessors;
    index_list order; // the reachable blocks in reverse postorder
};

struct pexe_flow pexe_analyze_flow(const struct pexe_body *body);
void pexe_free_flow(struct pexe_flow *flow);

// Every block dominates an unreachable one.
bool pexe_dominates(const struct pexe_flow *flow, uint32_t dominator, uint32_t block);

static inline bool pexe_is_reachable(const struct pexe_flow *flow, uint32_t block)
{
    return flow->blocks[block].dominated_count > 0;
}

// It may be unreachable.
static inline uint32_t pexe_predecessor(const struct pexe_flow *flow, uint32_t block,
                                        uint32_t index)
{
    return flow->predecessors[flow->blocks[block].first_predecessor + index];
}

// The shape of a function's control flow, and the values that live across a point in it.
#pragma once

#include "pexe/module.h"

#define FLOW_UNREACHED UINT32_MAX

typedef ARRAY(uint32_t) index_list;

struct flow_block {
    uint32_t position; // in the order, or FLOW_UNREACHED
    // For the top of a loop, the instructions from here to the last block that branches back.
    uint32_t loop_size;
    uint32_t loop_end;       // the position after that block
    index_list predecessors; // the reachable ones
};

struct flow {
    const struct pexe_body *body;
    index_list order; // the reachable blocks in reverse postorder, so definitions precede uses
    struct flow_block *blocks;
    uint32_t loop_depth; // never less than the true depth of the deepest loop
};

void flow_analyse(struct flow *flow, const struct pexe_body *body);
void flow_free(struct flow *flow);

// Returns a flag for each block, for free().
bool *flow_reachable_from(const struct flow *flow, uint32_t block);

// The place just before an instruction that is no phi.
struct flow_point {
    uint32_t block, instruction;
    index_list live;   // indices in the body's values, rising; constants are left out
    size_t first_slot; // of a setjmp, in its frame
};

// Fills in `live`. The points must be in the order of their instructions.
void flow_find_live_values(const struct flow *flow, struct flow_point *points, size_t count);

static inline const struct pexe_instruction *terminator_of(const struct pexe_body *body,
                                                           uint32_t block)
{
    const struct pexe_block *range = &body->blocks.items[block];
    return &body->instructions.items[range->first_instruction + range->instruction_count - 1];
}

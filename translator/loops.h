// The order in which both code generators take a function's blocks, and the loops in that order.
//
// A block comes after its dominators, so a definition comes before its uses. A loop is a stretch of
// the order: it runs from a block, its top, to the last block that branches back there. Two loops
// are either apart, or one is inside the other. A cycle with several entries counts as a loop too.
#pragma once

#include "pexe/flow.h"

// Nothing branches to the entry block, so its number is free to stand for "in no loop".
#define NO_LOOP 0U

struct ordered_block {
    uint32_t position; // in the order
    uint32_t loop;     // the top of the innermost loop that has this block; a top names itself
    uint32_t depth;    // the number of loops that have it
    uint32_t loop_end; // for a top, the position after its loop; otherwise zero
};

struct loops {
    const struct pexe_body *body;
    struct pexe_flow flow;
    uint32_t *order; // the reachable blocks
    uint32_t reachable_count;
    struct ordered_block *blocks; // all zero for an unreachable one
    uint32_t greatest_depth;
};

struct loops loops_find(const struct pexe_body *body);
void loops_free(struct loops *loops);

static inline bool loops_is_top(const struct loops *loops, uint32_t block)
{
    return loops->blocks[block].loop_end > 0;
}

static inline bool loops_contains(const struct loops *loops, uint32_t top, uint32_t block)
{
    uint32_t position = loops->blocks[block].position;
    return loops->blocks[top].position <= position && position < loops->blocks[top].loop_end;
}

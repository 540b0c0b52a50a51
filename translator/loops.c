// Reverse postorder may put the code that follows a loop in the middle of that loop, which would
// make every later loop seem nested in it. So the blocks of each natural loop (a cycle that is
// entered only at its top) are first gathered, and then placed together.
#include "translator/loops.h"

struct gathered_block {
    uint32_t owner;         // the top of the natural loop directly around it, or NO_LOOP
    uint32_t shortcut;      // an owner's owner, or one further out; NO_LOOP until it has an owner
    uint32_t size;          // the blocks that it stands for: itself, and its loop if it is a top
    uint32_t next_position; // for the next block that it owns
};

// The top of the largest loop found so far that has the block, or else the block itself.
static uint32_t outermost_owner(struct gathered_block *blocks, uint32_t block)
{
    while (blocks[block].shortcut != NO_LOOP) {
        uint32_t further = blocks[blocks[block].shortcut].shortcut;
        if (further != NO_LOOP)
            blocks[block].shortcut = further;
        block = blocks[block].shortcut;
    }
    return block;
}

static void push_dominated_predecessors(const struct pexe_flow *flow, uint32_t top, uint32_t block,
                                        index_list *pending)
{
    for (uint32_t i = 0; i < flow->blocks[block].predecessor_count; i++) {
        uint32_t source = pexe_predecessor(flow, block, i);
        if (pexe_is_reachable(flow, source) && pexe_dominates(flow, top, source))
            ARRAY_PUSH(*pending, source);
    }
}

// Walks backwards from the branches to each top. Inner loops go first, and count as one block after
// that, so no block is walked twice.
static void gather_loops(const struct pexe_flow *flow, struct gathered_block *blocks)
{
    index_list pending = {0};
    for (size_t i = flow->order.count; i-- > 1;) {
        uint32_t top = flow->order.items[i];
        blocks[top].size = 1;
        push_dominated_predecessors(flow, top, top, &pending);
        while (pending.count > 0) {
            uint32_t member = outermost_owner(blocks, pending.items[--pending.count]);
            if (member == top)
                continue;
            blocks[member].owner = blocks[member].shortcut = top;
            blocks[top].size += blocks[member].size;
            push_dominated_predecessors(flow, top, member, &pending);
        }
    }
    free(pending.items);
}

static void order_blocks(struct loops *loops)
{
    AUTO_FREE struct gathered_block *blocks = allocate(loops->body->blocks.count, sizeof *blocks);
    gather_loops(&loops->flow, blocks);
    blocks[NO_LOOP].next_position = 1;
    for (uint32_t i = 1; i < loops->reachable_count; i++) {
        uint32_t block = loops->flow.order.items[i];
        uint32_t position = blocks[blocks[block].owner].next_position;
        blocks[blocks[block].owner].next_position += blocks[block].size;
        blocks[block].next_position = position + 1;
        loops->blocks[block].position = position;
        loops->order[position] = block;
    }
}

static uint32_t position_after_predecessors(const struct loops *loops, uint32_t block)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < loops->flow.blocks[block].predecessor_count; i++) {
        uint32_t position = loops->blocks[pexe_predecessor(&loops->flow, block, i)].position;
        if (position >= end)
            end = position + 1;
    }
    return end;
}

// A loop grows to hold every loop that begins inside it. `tops` is room for a stack.
static void find_loop_ends(struct loops *loops, uint32_t *tops)
{
    uint32_t count = 0;
    for (uint32_t position = loops->reachable_count; position-- > 1;) {
        uint32_t block = loops->order[position];
        uint32_t end = position_after_predecessors(loops, block);
        if (end <= position)
            continue;
        for (; count > 0 && loops->blocks[tops[count - 1]].position < end; count--)
            if (loops->blocks[tops[count - 1]].loop_end > end)
                end = loops->blocks[tops[count - 1]].loop_end;
        loops->blocks[block].loop_end = end;
        tops[count++] = block;
    }
}

static void nest_loops(struct loops *loops, uint32_t *tops)
{
    uint32_t depth = 0;
    for (uint32_t position = 1; position < loops->reachable_count; position++) {
        uint32_t block = loops->order[position];
        while (depth > 0 && !loops_contains(loops, tops[depth - 1], block))
            depth--;
        if (loops_is_top(loops, block))
            tops[depth++] = block;
        loops->blocks[block].loop = depth > 0 ? tops[depth - 1] : NO_LOOP;
        loops->blocks[block].depth = depth;
        if (depth > loops->greatest_depth)
            loops->greatest_depth = depth;
    }
}

struct loops loops_find(const struct pexe_body *body)
{
    struct loops loops = {.body = body, .flow = pexe_analyze_flow(body)};
    loops.reachable_count = (uint32_t)loops.flow.order.count;
    loops.order = allocate(loops.reachable_count, sizeof *loops.order);
    loops.blocks = allocate(body->blocks.count, sizeof *loops.blocks);
    AUTO_FREE uint32_t *tops = allocate(loops.reachable_count, sizeof *tops);
    order_blocks(&loops);
    find_loop_ends(&loops, tops);
    nest_loops(&loops, tops);
    return loops;
}

void loops_free(struct loops *loops)
{
    pexe_free_flow(&loops->flow);
    free(loops->order);
    free(loops->blocks);
}

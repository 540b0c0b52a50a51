#include "translator/llvm/lower/flow.h"

struct visit {
    uint32_t block, edges_left;
};

// Taking the last edge first keeps the reverse of this order close to the file's.
static index_list postorder(const struct pexe_body *body, uint32_t start, bool *seen)
{
    index_list order = {0};
    ARRAY(struct visit) path = {0};
    seen[start] = true;
    ARRAY_PUSH(path, (struct visit){start, terminator_of(body, start)->edge_count});
    while (path.count > 0) {
        struct visit *top = &path.items[path.count - 1];
        if (top->edges_left == 0) {
            ARRAY_PUSH(order, top->block);
            path.count--;
            continue;
        }
        uint32_t edge = terminator_of(body, top->block)->first_edge + --top->edges_left;
        uint32_t next = body->edges.items[edge].block;
        if (!seen[next])
            ARRAY_PUSH(path, (struct visit){next, terminator_of(body, next)->edge_count});
        seen[next] = true;
    }
    free(path.items);
    return order;
}

static void order_blocks(struct flow *flow)
{
    const struct pexe_body *body = flow->body;
    AUTO_FREE bool *seen = allocate(body->blocks.count, sizeof *seen);
    index_list backward = postorder(body, 0, seen);
    for (size_t block = 0; block < body->blocks.count; block++)
        flow->blocks[block].position = FLOW_UNREACHED;
    while (backward.count > 0) {
        uint32_t block = backward.items[--backward.count];
        flow->blocks[block].position = (uint32_t)flow->order.count;
        ARRAY_PUSH(flow->order, block);
        const struct pexe_instruction *last = terminator_of(body, block);
        for (uint32_t i = 0; i < last->edge_count; i++)
            ARRAY_PUSH(flow->blocks[body->edges.items[last->first_edge + i].block].predecessors,
                       block);
    }
    free(backward.items);
}

// A loop is taken to be the stretch of the order between a block and the last one that branches
// back to it. That needs no dominators, and covers loops with several entries too.
static void measure_loops(struct flow *flow)
{
    size_t count = flow->order.count;
    AUTO_FREE uint32_t *loops_ending = allocate(count, sizeof *loops_ending);
    AUTO_FREE uint32_t *size_before = allocate(count + 1, sizeof *size_before);
    for (size_t i = 0; i < count; i++)
        size_before[i + 1] =
            size_before[i] + flow->body->blocks.items[flow->order.items[i]].instruction_count;

    uint32_t depth = 0;
    for (uint32_t position = 0; position < count; position++) {
        struct flow_block *block = &flow->blocks[flow->order.items[position]];
        uint32_t end = 0;
        ARRAY_FOR_EACH (predecessor, block->predecessors)
            if (flow->blocks[*predecessor].position >= end)
                end = flow->blocks[*predecessor].position + 1;
        if (end > position) {
            block->loop_size = size_before[end] - size_before[position];
            block->loop_end = end;
            loops_ending[end - 1]++;
            depth++;
        }
        if (depth > flow->loop_depth)
            flow->loop_depth = depth;
        depth -= loops_ending[position];
    }
}

void flow_analyse(struct flow *flow, const struct pexe_body *body)
{
    *flow =
        (struct flow){.body = body, .blocks = allocate(body->blocks.count, sizeof *flow->blocks)};
    order_blocks(flow);
    measure_loops(flow);
}

void flow_free(struct flow *flow)
{
    for (size_t block = 0; block < flow->body->blocks.count; block++)
        free(flow->blocks[block].predecessors.items);
    free(flow->blocks);
    free(flow->order.items);
}

bool *flow_reachable_from(const struct flow *flow, uint32_t block)
{
    bool *seen = allocate(flow->body->blocks.count, sizeof *seen);
    free(postorder(flow->body, block, seen).items);
    return seen;
}

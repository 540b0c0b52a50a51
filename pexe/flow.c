// One depth-first search numbers the blocks and gives their order. Dominators then come from
// Lengauer and Tarjan's algorithm, with simple path compression.
#include "pexe/flow.h"

#include "pexe/query.h"

// A reachable block. Vertices are numbered from 1 in depth-first order, and 0 stands for "none".
struct vertex {
    uint32_t block, parent, next_edge;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best, descendant; // the forest; `descendant` is the way back down a path
    uint32_t bucket, next_in_bucket;
    uint32_t free_position;
};

static void find_predecessors(const struct pexe_body *body, struct pexe_flow *flow)
{
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        const struct pexe_instruction *last = pexe_terminator(body, block);
        for (uint32_t i = 0; i < last->edge_count; i++)
            flow->blocks[pexe_edge_block(body, last, i)].predecessor_count++;
    }
    uint32_t total = 0;
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        total += flow->blocks[block].predecessor_count;
        flow->blocks[block].first_predecessor = total;
    }
    flow->predecessors = allocate(total, sizeof *flow->predecessors);
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        const struct pexe_instruction *last = pexe_terminator(body, block);
        for (uint32_t i = 0; i < last->edge_count; i++) {
            uint32_t target = pexe_edge_block(body, last, i);
            flow->predecessors[--flow->blocks[target].first_predecessor] = block;
        }
    }
}

// The search follows the edges to later blocks first, because that keeps the reverse postorder
// close to the file's order, which the compiler that made the file chose with care.
static uint32_t successor_to_visit(const struct pexe_body *body,
                                   const struct pexe_instruction *last, uint32_t visited_count)
{
    if (last->edge_count == 2 && pexe_edge_block(body, last, 0) > pexe_edge_block(body, last, 1))
        return pexe_edge_block(body, last, visited_count);
    return pexe_edge_block(body, last, last->edge_count - 1 - visited_count);
}

static void reverse(index_list list)
{
    for (size_t low = 0, high = list.count - 1; low < high; low++, high--) {
        uint32_t item = list.items[low];
        list.items[low] = list.items[high];
        list.items[high] = item;
    }
}

// Returns the number of vertices.
static uint32_t number_blocks(const struct pexe_body *body, struct pexe_flow *flow,
                              struct vertex *vertices, uint32_t *numbers)
{
    flow->order.capacity = body->blocks.count;
    flow->order.items = allocate(flow->order.capacity, sizeof *flow->order.items);
    uint32_t count = numbers[0] = 1;
    vertices[1] = (struct vertex){.semidominator = 1, .best = 1};
    for (uint32_t current = 1; current;) {
        struct vertex *vertex = &vertices[current];
        const struct pexe_instruction *last = pexe_terminator(body, vertex->block);
        if (vertex->next_edge == last->edge_count) {
            ARRAY_PUSH(flow->order, vertex->block);
            current = vertex->parent;
            continue;
        }
        uint32_t target = successor_to_visit(body, last, vertex->next_edge++);
        if (!numbers[target]) {
            numbers[target] = ++count;
            vertices[count] = (struct vertex){
                .block = target, .parent = current, .semidominator = count, .best = count};
            current = count;
        }
    }
    reverse(flow->order);
    return count;
}

// Returns the vertex with the least semidominator on the forest's path up from `start`.
static uint32_t evaluate(struct vertex *vertices, uint32_t start)
{
    uint32_t top = start;
    while (vertices[vertices[top].ancestor].ancestor) {
        vertices[vertices[top].ancestor].descendant = top;
        top = vertices[top].ancestor;
    }
    while (top != start) {
        const struct vertex *above = &vertices[top];
        top = above->descendant;
        if (vertices[above->best].semidominator < vertices[vertices[top].best].semidominator)
            vertices[top].best = above->best;
        vertices[top].ancestor = above->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(const struct pexe_flow *flow, struct vertex *vertices, uint32_t count,
                            const uint32_t *numbers)
{
    for (uint32_t number = count; number > 1; number--) {
        struct vertex *vertex = &vertices[number], *parent = &vertices[vertex->parent];
        const struct pexe_flow_block *block = &flow->blocks[vertex->block];
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t source = numbers[flow->predecessors[block->first_predecessor + i]];
            uint32_t least = source ? vertices[evaluate(vertices, source)].semidominator : number;
            if (least < vertex->semidominator)
                vertex->semidominator = least;
        }
        vertex->next_in_bucket = vertices[vertex->semidominator].bucket;
        vertices[vertex->semidominator].bucket = number;
        vertex->ancestor = vertex->parent;
        for (; parent->bucket; parent->bucket = vertices[parent->bucket].next_in_bucket) {
            struct vertex *waiting = &vertices[parent->bucket];
            uint32_t best = evaluate(vertices, parent->bucket);
            waiting->dominator =
                vertices[best].semidominator < waiting->semidominator ? best : vertex->parent;
        }
    }
    for (struct vertex *vertex = &vertices[2]; vertex <= &vertices[count]; vertex++)
        if (vertex->dominator != vertex->semidominator)
            vertex->dominator = vertices[vertex->dominator].dominator;
}

// Lays the dominator tree out in preorder. A dominator has a lower number than its children.
static void assign_positions(struct pexe_flow *flow, struct vertex *vertices, uint32_t count)
{
    for (uint32_t number = count; number; number--) {
        struct pexe_flow_block *block = &flow->blocks[vertices[number].block];
        block->dominated_count++;
        if (number > 1)
            flow->blocks[vertices[vertices[number].dominator].block].dominated_count +=
                block->dominated_count;
    }
    for (uint32_t number = 1; number <= count; number++) {
        struct pexe_flow_block *block = &flow->blocks[vertices[number].block];
        struct vertex *dominator = &vertices[vertices[number].dominator];
        block->tree_position = dominator->free_position;
        dominator->free_position += block->dominated_count;
        vertices[number].free_position = block->tree_position + 1;
    }
}

struct pexe_flow pexe_analyze_flow(const struct pexe_body *body)
{
    struct pexe_flow flow = {.blocks = allocate(body->blocks.count, sizeof *flow.blocks)};
    AUTO_FREE struct vertex *vertices = allocate(body->blocks.count + 1, sizeof *vertices);
    AUTO_FREE uint32_t *numbers = allocate(body->blocks.count, sizeof *numbers);
    find_predecessors(body, &flow);
    uint32_t count = number_blocks(body, &flow, vertices, numbers);
    find_dominators(&flow, vertices, count, numbers);
    assign_positions(&flow, vertices, count);
    return flow;
}

void pexe_free_flow(struct pexe_flow *flow)
{
    free(flow->blocks);
    free(flow->predecessors);
    free(flow->order.items);
}

bool pexe_dominates(const struct pexe_flow *flow, uint32_t dominator, uint32_t block)
{
    const struct pexe_flow_block *above = &flow->blocks[dominator], *below = &flow->blocks[block];
    return !below->dominated_count ||
           below->tree_position - above->tree_position < above->dominated_count;
}

// Finds each value's live range by walking back from its uses to its definition.
#include "translator/liveness.h"

#include "pexe/query.h"

#define AT_END UINT32_MAX

struct use {
    uint32_t block, instruction; // a phi uses a value AT_END of the block it comes from
};

struct value_facts {
    uint32_t block;
    uint32_t available_from; // the first instruction that can use it
    ARRAY(struct use) uses;
};

struct block_facts {
    size_t first_point, point_count;
    bool is_in_range;
    uint32_t last_use;
};

struct liveness {
    const struct pexe_body *body;
    const struct pexe_flow *flow;
    struct live_point *points;
    struct value_facts *values;
    struct block_facts *blocks;
    index_list range; // the blocks in which the current value is live
};

static void note_uses(struct liveness *liveness, uint32_t block, uint32_t index)
{
    const struct pexe_body *body = liveness->body;
    const struct pexe_instruction *instruction = &body->instructions.items[index];
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        uint32_t id = pexe_operand(body, instruction, i);
        struct use use = {block, index};
        if (instruction->opcode == PEXE_PHI)
            use = (struct use){pexe_edge_block(body, instruction, i), AT_END};
        if (pexe_is_computed(body, id) && pexe_is_reachable(liveness->flow, use.block))
            ARRAY_PUSH(liveness->values[id - body->first_value_id].uses, use);
    }
    if (instruction->type != PEXE_VOID) {
        struct value_facts *result = &liveness->values[instruction->result - body->first_value_id];
        result->block = block;
        result->available_from = index + 1;
    }
}

static void extend_range(struct liveness *liveness, struct use use)
{
    struct block_facts *block = &liveness->blocks[use.block];
    if (!block->is_in_range)
        ARRAY_PUSH(liveness->range, use.block);
    if (!block->is_in_range || use.instruction > block->last_use)
        block->last_use = use.instruction;
    block->is_in_range = true;
}

static void extend_to_predecessors(struct liveness *liveness, uint32_t block)
{
    for (uint32_t i = 0; i < liveness->flow->blocks[block].predecessor_count; i++) {
        uint32_t source = pexe_predecessor(liveness->flow, block, i);
        if (pexe_is_reachable(liveness->flow, source))
            extend_range(liveness, (struct use){source, AT_END});
    }
}

static void trace_value(struct liveness *liveness, uint32_t index)
{
    const struct value_facts *value = &liveness->values[index];
    liveness->range.count = 0;
    ARRAY_FOR_EACH (use, value->uses)
        extend_range(liveness, *use);
    for (size_t i = 0; i < liveness->range.count; i++)
        if (liveness->range.items[i] != value->block)
            extend_to_predecessors(liveness, liveness->range.items[i]);

    ARRAY_FOR_EACH (number, liveness->range) {
        struct block_facts *block = &liveness->blocks[*number];
        uint32_t start = *number == value->block ? value->available_from : 0;
        for (size_t i = 0; i < block->point_count; i++) {
            struct live_point *point = &liveness->points[block->first_point + i];
            if (start <= point->instruction && point->instruction <= block->last_use)
                ARRAY_PUSH(point->live, index);
        }
        block->is_in_range = false;
    }
}

void liveness_find(const struct pexe_body *body, const struct pexe_flow *flow, point_list points)
{
    AUTO_FREE struct value_facts *values = allocate(body->values.count, sizeof *values);
    AUTO_FREE struct block_facts *blocks = allocate(body->blocks.count, sizeof *blocks);
    struct liveness liveness = {
        .body = body, .flow = flow, .points = points.items, .values = values, .blocks = blocks};

    for (size_t i = points.count; i-- > 0;) {
        blocks[points.items[i].block].first_point = i;
        blocks[points.items[i].block].point_count++;
    }
    ARRAY_FOR_EACH (number, flow->order) {
        const struct pexe_block *block = &body->blocks.items[*number];
        for (uint32_t i = 0; i < block->instruction_count; i++)
            note_uses(&liveness, *number, block->first_instruction + i);
    }
    for (uint32_t i = 0; i < body->values.count; i++) {
        trace_value(&liveness, i);
        free(values[i].uses.items);
    }
    free(liveness.range.items);
}

static int compare_with_point(const void *key, const void *element)
{
    uint32_t wanted = *(const uint32_t *)key;
    uint32_t found = ((const struct live_point *)element)->instruction;
    return (wanted > found) - (wanted < found);
}

const struct live_point *liveness_point_at(point_list points, uint32_t instruction)
{
    if (points.count == 0)
        return NULL;
    return bsearch(&instruction, points.items, points.count, sizeof *points.items,
                   compare_with_point);
}

void liveness_free(point_list points)
{
    ARRAY_FOR_EACH (point, points)
        free(point->live.items);
    free(points.items);
}

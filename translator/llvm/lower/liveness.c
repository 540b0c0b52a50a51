// Finds each value's live range by walking back from its uses to its definition.
#include "translator/llvm/lower/flow.h"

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
    const struct flow *flow;
    struct flow_point *points;
    struct value_facts *values;
    struct block_facts *blocks;
    index_list range; // the blocks in which the current value is live
};

static void note_uses(struct liveness *liveness, uint32_t block, uint32_t index)
{
    const struct pexe_body *body = liveness->flow->body;
    const struct pexe_instruction *instruction = &body->instructions.items[index];
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        uint32_t id = body->operands.items[instruction->first_operand + i];
        struct use use = {block, index};
        if (instruction->opcode == PEXE_PHI)
            use = (struct use){body->edges.items[instruction->first_edge + i].block, AT_END};
        if (id >= body->first_value_id &&
            liveness->flow->blocks[use.block].position != FLOW_UNREACHED)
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

static void trace_value(struct liveness *liveness, uint32_t index)
{
    const struct value_facts *value = &liveness->values[index];
    liveness->range.count = 0;
    ARRAY_FOR_EACH (use, value->uses)
        extend_range(liveness, *use);
    for (size_t i = 0; i < liveness->range.count; i++) {
        uint32_t block = liveness->range.items[i];
        if (block != value->block)
            ARRAY_FOR_EACH (predecessor, liveness->flow->blocks[block].predecessors)
                extend_range(liveness, (struct use){*predecessor, AT_END});
    }

    ARRAY_FOR_EACH (number, liveness->range) {
        struct block_facts *block = &liveness->blocks[*number];
        uint32_t start = *number == value->block ? value->available_from : 0;
        for (size_t i = 0; i < block->point_count; i++) {
            struct flow_point *point = &liveness->points[block->first_point + i];
            if (start <= point->instruction && point->instruction <= block->last_use)
                ARRAY_PUSH(point->live, index);
        }
        block->is_in_range = false;
    }
}

void flow_find_live_values(const struct flow *flow, struct flow_point *points, size_t count)
{
    if (count == 0)
        return;
    const struct pexe_body *body = flow->body;
    AUTO_FREE struct value_facts *values = allocate(body->values.count, sizeof *values);
    AUTO_FREE struct block_facts *blocks = allocate(body->blocks.count, sizeof *blocks);
    struct liveness liveness = {.flow = flow, .points = points, .values = values, .blocks = blocks};

    for (size_t i = count; i-- > 0;) {
        blocks[points[i].block].first_point = i;
        blocks[points[i].block].point_count++;
    }
    ARRAY_FOR_EACH (number, flow->order) {
        const struct pexe_block *block = &body->blocks.items[*number];
        for (uint32_t i = 0; i < block->instruction_count; i++)
            note_uses(&liveness, *number, block->first_instruction + i);
    }
    for (uint32_t i = 0; i < body->values.count; i++) {
        enum pexe_value_kind kind = body->values.items[i].kind;
        if (kind == PEXE_ARGUMENT || kind == PEXE_RESULT)
            trace_value(&liveness, i);
        free(values[i].uses.items);
    }
    free(liveness.range.items);
}

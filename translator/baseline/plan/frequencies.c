// Guesses how often each block runs. A loop is taken to go round eight times, and a branch to share
// its frequency evenly, unless an edge leaves a loop or is unlikely.
#include "translator/baseline/plan/steps.h"

enum {
    LOOP_FACTOR_BITS = 3,
    DEEPEST_COUNTED_LOOP = 6, // so that sums of frequencies cannot overflow
    USUAL_SHARE = 63,
    LEAVING_SHARE = 9, // with the above, one in eight
    UNLIKELY_SHARE = 1,
    MOST_WORK = 4000,
};

static bool is_unlikely(const struct pexe_body *body, const struct pexe_instruction *last,
                        uint32_t edge)
{
    if (last->edge_count == 1)
        return false;
    if (pexe_terminator(body, pexe_edge_block(body, last, edge))->opcode == PEXE_UNREACHABLE)
        return true;
    if (last->opcode != PEXE_BRANCH)
        return false;
    enum pexe_hint hint = pexe_hint_of(body, pexe_definition(body, pexe_operand(body, last, 0)));
    return hint == (edge == 0 ? PEXE_UNLIKELY : PEXE_LIKELY);
}

static int64_t share_of_edge(const struct plan *plan, uint32_t block, uint32_t edge)
{
    const struct pexe_instruction *last = pexe_terminator(&plan->body, block);
    if (is_unlikely(&plan->body, last, edge))
        return UNLIKELY_SHARE;
    uint32_t loop = plan->loops.blocks[block].loop;
    bool leaves = loop != NO_LOOP &&
                  !loops_contains(&plan->loops, loop, pexe_edge_block(&plan->body, last, edge));
    return leaves ? LEAVING_SHARE : USUAL_SHARE;
}

// Edges that lead backwards are left out: LOOP_FACTOR_BITS stands for them.
static void pass_on_frequency(struct plan *plan, uint32_t block)
{
    const struct pexe_instruction *last = pexe_terminator(&plan->body, block);
    const struct planned_block *source = &plan->blocks[block];
    int64_t total = 0;
    for (uint32_t edge = 0; edge < last->edge_count; edge++)
        total += share_of_edge(plan, block, edge);
    for (uint32_t edge = 0; edge < last->edge_count; edge++) {
        uint32_t next = pexe_edge_block(&plan->body, last, edge);
        if (plan->loops.blocks[next].position <= plan->loops.blocks[block].position)
            continue;
        int64_t share = share_of_edge(plan, block, edge);
        plan->blocks[next].frequency += source->frequency * share / total;
        plan->blocks[next].is_usual |= source->is_usual && share != UNLIKELY_SHARE;
    }
}

// A loop with several exits passes on more than it got, so the depth sets a ceiling.
static int64_t settle_frequency(const struct plan *plan, uint32_t block)
{
    uint32_t depth = plan->loops.blocks[block].depth;
    if (depth > DEEPEST_COUNTED_LOOP)
        depth = DEEPEST_COUNTED_LOOP;
    int64_t ceiling = ENTRY_FREQUENCY << (LOOP_FACTOR_BITS * depth);
    int64_t frequency = plan->blocks[block].frequency > 0 ? plan->blocks[block].frequency : 1;
    if (loops_is_top(&plan->loops, block))
        frequency <<= LOOP_FACTOR_BITS;
    return frequency < ceiling ? frequency : ceiling;
}

// A reserved operation counts for its caller, since that is what the optimiser must compile to
// replace it.
static int64_t count_instructions(const struct plan *plan, uint32_t block)
{
    const struct pexe_body *body = &plan->body;
    int64_t count = body->blocks.items[block].instruction_count;
    for (const struct pexe_instruction *next = pexe_block_start(body, block);
         next < pexe_terminator(body, block); next++) {
        const struct pexe_function *operation =
            pexe_called_operation(plan->program->module, body, next);
        if (operation)
            count += operation->instruction_count;
    }
    return count;
}

// An instruction counts for the innermost loop that has it, or else for the entry.
static void estimate_work(struct plan *plan)
{
    AUTO_FREE int64_t *sums = allocate(plan->body.blocks.count, sizeof *sums);
    for (uint32_t position = plan->loops.reachable_count; position-- > 0;) {
        uint32_t block = plan->loops.order[position], loop = plan->loops.blocks[block].loop;
        int64_t frequency = plan->blocks[block].frequency;
        sums[loop] += frequency * count_instructions(plan, block);
        if (block == loop) {
            int64_t work = sums[loop] / frequency;
            plan->blocks[block].work = work < MOST_WORK ? (uint32_t)work : MOST_WORK;
        }
    }
}

void estimate_frequencies(struct plan *plan)
{
    plan->blocks[0].frequency = ENTRY_FREQUENCY;
    plan->blocks[0].is_usual = true;
    for (uint32_t position = 0; position < plan->loops.reachable_count; position++) {
        uint32_t block = plan->loops.order[position];
        plan->blocks[block].frequency = settle_frequency(plan, block);
        pass_on_frequency(plan, block);
    }
    estimate_work(plan);
}

// The ends of blocks, and the edges between them. Phis become moves on the edges.
#include "translator/baseline/function/writer.h"
#include "translator/baseline/generate/entry.h"
#include "translator/baseline/generate/moves.h"
#include "translator/baseline/generate/switches.h"

struct input_range {
    const struct phi_input *first, *end;
};

// The first of a block's inputs that is for `block` or a later one.
static const struct phi_input *search_inputs(const struct plan *plan, uint32_t from, uint32_t block)
{
    const struct phi_input *inputs = &plan->phi_inputs[plan->blocks[from].first_input];
    uint32_t low = 0, high = plan->blocks[from].input_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (inputs[middle].block < block)
            low = middle + 1;
        else
            high = middle;
    }
    return &inputs[low];
}

static struct input_range inputs_on_edge(const struct plan *plan, uint32_t from, uint32_t to)
{
    return (struct input_range){search_inputs(plan, from, to), search_inputs(plan, from, to + 1)};
}

static bool needs_move(struct function_writer *writer, const struct phi_input *input)
{
    return value_has_home(&writer->plan->values[input->phi]) &&
           !operands_are_equal(home_of_value(writer, input->phi), read_value(writer, input->id));
}

static bool edge_has_moves(struct function_writer *writer, uint32_t to)
{
    struct input_range inputs = inputs_on_edge(writer->plan, writer->block, to);
    for (const struct phi_input *input = inputs.first; input < inputs.end; input++)
        if (needs_move(writer, input))
            return true;
    return false;
}

static void put_edge(struct function_writer *writer, uint32_t from, uint32_t to)
{
    struct input_range inputs = inputs_on_edge(writer->plan, from, to);
    for (const struct phi_input *input = inputs.first; input < inputs.end; input++)
        if (needs_move(writer, input))
            queue_move(writer->generator, held_size(writer->plan->values[input->phi].type),
                       home_of_value(writer, input->phi), read_value(writer, input->id));
    put_queued_moves(writer->generator);
    if (to != writer->next_block)
        put_jump(writer->generator, writer->blocks[to].start);
}

// Where to branch in order to take an edge from the current block.
static struct label edge_label(struct function_writer *writer, uint32_t to)
{
    struct written_block *target = &writer->blocks[to];
    if (target->edge_source == writer->block + 1)
        return target->edge;
    target->edge_source = writer->block + 1;
    target->edge = target->start;
    if (edge_has_moves(writer, to)) {
        target->edge = new_label(writer->generator);
        ARRAY_PUSH(writer->later_edges, (struct later_edge){target->edge, writer->block, to});
    }
    return target->edge;
}

void put_later_edges(struct function_writer *writer)
{
    writer->next_block = NO_BLOCK;
    ARRAY_FOR_EACH (edge, writer->later_edges) {
        put_label(writer->generator, edge->label);
        put_edge(writer, edge->from, edge->to);
    }
}

static bool leads_back(const struct function_writer *writer, uint32_t to)
{
    const struct ordered_block *blocks = writer->plan->loops.blocks;
    return blocks[to].position <= blocks[writer->block].position;
}

// One edge gets the conditional branch, and the code for the other follows it. This chooses so that
// going round a loop takes one jump, and otherwise so that the code falls into the next block.
static bool branches_on_true(struct function_writer *writer, uint32_t if_true, uint32_t if_false)
{
    if (leads_back(writer, if_true))
        return !edge_has_moves(writer, if_true);
    if (leads_back(writer, if_false))
        return edge_has_moves(writer, if_false);
    return if_true != writer->next_block;
}

static void put_two_way_branch(struct function_writer *writer,
                               const struct pexe_instruction *branch)
{
    uint32_t if_true = pexe_edge_block(writer->body, branch, 0);
    uint32_t if_false = pexe_edge_block(writer->body, branch, 1);
    struct condition condition = read_condition(writer, pexe_operand(writer->body, branch, 0));
    if (branches_on_true(writer, if_true, if_false)) {
        put_branch(writer->generator, condition, edge_label(writer, if_true));
        put_edge(writer, writer->block, if_false);
    } else {
        put_branch(writer->generator, opposite_condition(condition), edge_label(writer, if_false));
        put_edge(writer, writer->block, if_true);
    }
}

static void put_many_way_branch(struct function_writer *writer,
                                const struct pexe_instruction *instruction)
{
    const struct pexe_edge *edges = &writer->body->edges.items[instruction->first_edge];
    size_t count = instruction->edge_count - 1;
    AUTO_FREE struct switch_case *cases = allocate(count, sizeof *cases);
    for (size_t i = 0; i < count; i++)
        cases[i] =
            (struct switch_case){edges[1 + i].case_value, edge_label(writer, edges[1 + i].block)};
    put_switch(writer->generator, pexe_operand_type(writer->body, instruction, 0),
               read_operand(writer, instruction, 0), cases, count,
               edge_label(writer, edges[0].block));
}

static void put_function_return(struct function_writer *writer,
                                const struct pexe_instruction *instruction)
{
    const struct plan *plan = writer->plan;
    struct operand result =
        instruction->operand_count > 0 ? read_operand(writer, instruction, 0) : constant_operand(0);
    if (plan->guest_frame.calls_setjmp) {
        put_resumable_return(writer, result);
        return;
    }
    if (plan->guest_frame.moves_pointer)
        put_move(writer->generator, 4, THREAD_OPERAND(stack_pointer),
                 home_of_value(writer, plan_extra_value(plan, CALLERS_GUEST_STACK)));
    put_return(writer->generator, writer->signature->result, result);
}

void put_terminator(struct function_writer *writer, const struct pexe_instruction *terminator)
{
    if (terminator->opcode == PEXE_RETURN)
        put_function_return(writer, terminator);
    else if (terminator->opcode == PEXE_SWITCH)
        put_many_way_branch(writer, terminator);
    else if (terminator->opcode == PEXE_UNREACHABLE)
        put_jump(writer->generator, trap_label(writer->generator, TRAP_UNREACHABLE));
    else if (terminator->edge_count == 2)
        put_two_way_branch(writer, terminator);
    else
        put_edge(writer, writer->block, pexe_edge_block(writer->body, terminator, 0));
}

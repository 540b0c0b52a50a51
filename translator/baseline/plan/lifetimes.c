// Numbers the instructions in the order of their blocks, and gives each value one stretch of those
// positions, from its definition to its last use. A use inside a loop keeps a value from outside it
// alive to the end of that loop. The stretch may cover places where the value is dead, but that
// makes one pass enough.
#include "translator/baseline/arguments.h"
#include "translator/baseline/plan/calls.h"
#include "translator/baseline/plan/steps.h"

struct open_loop {
    uint32_t start, end;
};

struct walk {
    struct plan *plan;
    uint32_t position;
    int64_t frequency;
    int64_t calls_before;
    struct open_loop *loops; // those around the position, the outermost first
    uint32_t depth;
};

static void define(struct walk *walk, uint32_t index)
{
    struct planned_value *value = &walk->plan->values[index];
    value->start = value->end = walk->position;
    value->weight = value->frequency = walk->frequency;
    ARRAY_PUSH(walk->plan->defined, index);
}

// How far a use here keeps alive a value that was defined at `start`.
static uint32_t reach_of_use(const struct walk *walk, uint32_t start)
{
    if (walk->depth == 0 || walk->loops[walk->depth - 1].start <= start)
        return walk->position;
    uint32_t low = 0, high = walk->depth - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (walk->loops[middle].start > start)
            high = middle;
        else
            low = middle + 1;
    }
    return walk->loops[low].end;
}

static void use(struct walk *walk, uint32_t index)
{
    struct planned_value *value = &walk->plan->values[index];
    uint32_t reach = reach_of_use(walk, value->start);
    if (reach > value->end)
        value->end = reach;
    value->weight += walk->frequency;
}

// What a folded instruction uses counts at its root, so this recurses as deep as folding went.
static void use_operands(struct walk *walk, const struct pexe_instruction *user)
{
    const struct plan *plan = walk->plan;
    if (user->opcode == PEXE_ALLOCA && plan_alloca(plan, user->result).kind == ALLOCA_MEMBER)
        use(walk, plan_extra_value(plan, GUEST_FRAME_ADDRESS));
    for (uint32_t i = 0; i < user->operand_count; i++) {
        uint32_t id = pexe_operand(&plan->body, user, i);
        if (plan_is_folded(plan, id))
            use_operands(walk, pexe_definition(&plan->body, id));
        else if (pexe_is_computed(&plan->body, id))
            use(walk, id - plan->body.first_value_id);
    }
}

static void want_argument_register(struct planned_value *value, struct operand place)
{
    if (operand_is_register(place) && value->wanted_register == NO_REGISTER)
        value->wanted_register = place.base;
}

static void note_call(struct walk *walk, const struct pexe_instruction *call)
{
    struct plan *plan = walk->plan;
    walk->calls_before += walk->frequency;
    if (!pexe_is_guest_call(plan->program->module, &plan->body, call))
        return;
    struct argument_cursor cursor = {0};
    for (uint32_t i = 1; i < call->operand_count; i++) {
        uint32_t id = pexe_operand(&plan->body, call, i);
        struct operand place =
            place_argument(plan->registers, &cursor, pexe_type_of(&plan->body, id));
        if (pexe_is_computed(&plan->body, id))
            want_argument_register(plan_value(plan, id), place);
    }
    if (cursor.stack_size > plan->frame.reserved_size)
        plan->frame.reserved_size = cursor.stack_size;
}

// Many machine instructions overwrite their first operand, and a cast often needs no code if it
// keeps its register.
static uint32_t find_donor(const struct plan *plan, const struct pexe_instruction *instruction)
{
    if (instruction->opcode == PEXE_LOAD || instruction->opcode == PEXE_COMPARE ||
        instruction->opcode >= PEXE_CALL)
        return NO_VALUE;
    for (uint32_t i = instruction->opcode == PEXE_SELECT; i < instruction->operand_count; i++) {
        uint32_t id = pexe_operand(&plan->body, instruction, i);
        if (pexe_is_computed(&plan->body, id) && !plan_is_folded(plan, id) &&
            plan_value(plan, id)->end == plan_value(plan, instruction->result)->start)
            return id - plan->body.first_value_id;
    }
    return NO_VALUE;
}

static void visit_instruction(struct walk *walk, const struct pexe_instruction *instruction)
{
    struct plan *plan = walk->plan;
    use_operands(walk, instruction);
    if (makes_call(plan, instruction))
        note_call(walk, instruction);
    if (instruction->opcode == PEXE_RETURN && plan->guest_frame.moves_pointer &&
        !plan->guest_frame.calls_setjmp)
        use(walk, plan_extra_value(plan, CALLERS_GUEST_STACK));
    if (instruction->type == PEXE_VOID)
        return;
    struct planned_value *result = plan_value(plan, instruction->result);
    define(walk, instruction->result - plan->body.first_value_id);
    result->donor = find_donor(plan, instruction);
    if (plan_alloca(plan, instruction->result).kind == ALLOCA_VARIABLE)
        result->type = (uint8_t)plan_alloca(plan, instruction->result).type;
}

// A phi's input is used at the end of the block that it comes from.
static void use_phi_inputs(struct walk *walk, const struct planned_block *block)
{
    struct plan *plan = walk->plan;
    for (uint32_t i = 0; i < block->input_count; i++) {
        const struct phi_input *input = &plan->phi_inputs[block->first_input + i];
        if (!pexe_is_computed(&plan->body, input->id))
            continue;
        uint32_t index = input->id - plan->body.first_value_id;
        use(walk, index);
        uint32_t web = web_of(plan, input->phi);
        plan->values[web_of(plan, index)].web = web;
    }
}

static void enter_block(struct walk *walk, uint32_t block)
{
    const struct plan *plan = walk->plan;
    walk->position = plan->blocks[block].start;
    walk->frequency = plan->blocks[block].frequency;
    walk->depth = plan->loops.blocks[block].depth;
    if (loops_is_top(&plan->loops, block)) {
        uint32_t last = plan->loops.order[plan->loops.blocks[block].loop_end - 1];
        walk->loops[walk->depth - 1] = (struct open_loop){
            walk->position, plan_position(plan, last, pexe_terminator(&plan->body, last))};
    }
    plan->positions[walk->position].calls_before = walk->calls_before;
}

static void visit_block(struct walk *walk, uint32_t block)
{
    struct plan *plan = walk->plan;
    const struct pexe_instruction *first = pexe_block_start(&plan->body, block);
    const struct pexe_instruction *last = pexe_terminator(&plan->body, block);
    enter_block(walk, block);
    for (const struct pexe_instruction *phi = first; phi->opcode == PEXE_PHI; phi++)
        define(walk, phi->result - plan->body.first_value_id);
    for (const struct pexe_instruction *instruction = first; instruction <= last; instruction++) {
        plan->positions[++walk->position].calls_before = walk->calls_before;
        bool is_folded =
            instruction->type != PEXE_VOID && plan_is_folded(plan, instruction->result);
        if (instruction->opcode != PEXE_PHI && !is_folded)
            visit_instruction(walk, instruction);
    }
    use_phi_inputs(walk, &plan->blocks[block]);
}

static void define_entry_values(struct walk *walk)
{
    struct plan *plan = walk->plan;
    const struct pexe_signature *signature =
        pexe_signature_of(plan->program->module, plan->function);
    struct argument_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        define(walk, i);
        want_argument_register(&plan->values[i],
                               place_argument(plan->registers, &cursor, signature->parameters[i]));
    }
    define(walk, plan_extra_value(plan, GUEST_FRAME_ADDRESS));
    define(walk, plan_extra_value(plan, CALLERS_GUEST_STACK));
}

void find_lifetimes(struct plan *plan)
{
    for (uint32_t i = 0; i < plan->loops.reachable_count; i++) {
        uint32_t block = plan->loops.order[i];
        plan->blocks[block].start = plan->position_count;
        plan->position_count += 1 + plan->body.blocks.items[block].instruction_count;
    }
    plan->positions = allocate(plan->position_count, sizeof *plan->positions);
    plan->defined.capacity = plan->value_count;
    plan->defined.items = allocate(plan->value_count, sizeof *plan->defined.items);

    AUTO_FREE struct open_loop *loops = allocate(plan->loops.greatest_depth, sizeof *loops);
    struct walk walk = {.plan = plan, .frequency = ENTRY_FREQUENCY, .loops = loops};
    define_entry_values(&walk);
    for (uint32_t i = 0; i < plan->loops.reachable_count; i++)
        visit_block(&walk, plan->loops.order[i]);
}

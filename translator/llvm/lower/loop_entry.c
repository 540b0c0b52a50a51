// A loop entry: a copy of a function that starts at the top of one loop, with the values of a call
// that baseline code began. See protocol/heat.h.
#include "translator/baseline/baseline.h"
#include "translator/convention.h"
#include "translator/llvm/lower/lowering.h"

static bool *find_reached_blocks(const struct pexe_body *body, uint32_t start)
{
    bool *is_reached = allocate(body->blocks.count, sizeof *is_reached);
    index_list pending = {0};
    ARRAY_PUSH(pending, start);
    while (pending.count > 0) {
        uint32_t block = pending.items[--pending.count];
        const struct pexe_instruction *last = pexe_terminator(body, block);
        for (uint32_t i = 0; i < last->edge_count && !is_reached[block]; i++)
            ARRAY_PUSH(pending, pexe_edge_block(body, last, i));
        is_reached[block] = true;
    }
    free(pending.items);
    return is_reached;
}

static uint32_t first_after_phis(const struct pexe_body *body, uint32_t block)
{
    const struct pexe_instruction *instruction = pexe_block_start(body, block);
    while (instruction->opcode == PEXE_PHI)
        instruction++;
    return pexe_index_of(body, instruction);
}

static void find_entered_loops(struct lowering *lowering, const bool *is_reached)
{
    const struct pexe_body *body = &lowering->body;
    for (uint32_t top = 0; top < body->blocks.count; top++)
        if (is_reached[top] &&
            loops_contains(&lowering->loops, top, lowering->emit->unit->loop_block))
            ARRAY_PUSH(
                lowering->entered_loops,
                (struct live_point){.block = top, .instruction = first_after_phis(body, top)});
    liveness_find(body, &lowering->loops.flow, lowering->entered_loops);
}

static LLVMValueRef load_handed_value(struct lowering *lowering, LLVMValueRef copy,
                                      struct handed_value place, enum pexe_type type)
{
    const struct emitter *emit = lowering->emit;
    if (!place.is_stored)
        return constant_i32(emit, place.addend);
    enum pexe_type stored = type == PEXE_I1 ? PEXE_I32 : convention_passed_type(type);
    LLVMValueRef value = LLVMBuildLoad2(lowering->builder, emit->types[stored],
                                        emit_offset(emit, copy, place.offset), "");
    LLVMSetAlignment(value, 1);
    if (place.addend != 0)
        return LLVMBuildAdd(lowering->builder, value, constant_i32(emit, place.addend), "");
    return pexe_is_boolean(type) ? LLVMBuildIsNotNull(lowering->builder, value, "") : value;
}

// The baseline code has made the guest frame, and leaves it to this code to remove it.
static void take_over_values(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    uint32_t top = first_after_phis(&lowering->body, emit->unit->loop_block);
    index_list live = liveness_point_at(lowering->entered_loops, top)->live;
    AUTO_FREE struct handed_value *places =
        baseline_locate_values(emit->program, lowering->routine, live.items, live.count);
    LLVMValueRef copy =
        LLVMBuildLoad2(lowering->builder, emit->pointer, THREAD_FIELD(emit, hand_over), "");
    for (size_t i = 0; i < live.count; i++)
        define_value(
            lowering, live.items[i],
            load_handed_value(lowering, copy, places[i], held_type(lowering, live.items[i])));
    if (lowering->guest_frame.moves_pointer)
        lowering->stack_to_restore =
            load_handed_value(lowering, copy, places[live.count], PEXE_I32);
}

bool *begin_loop_entry(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    bool *is_reached = find_reached_blocks(&lowering->body, emit->unit->loop_block);
    find_entered_loops(lowering, is_reached);

    struct routine_symbol symbol = program_routine_symbol(emit->program, lowering->routine);
    AUTO_FREE char *name = allocate_text("%s" BODY_SUFFIX, symbol.text);
    LLVMTypeRef result = emit->types[convention_passed_type(lowering->signature->result)];
    lowering->function = declare_function(emit, name, LLVMFunctionType(result, NULL, 0, false));
    begin_definition(emit, lowering->function);
    house_variables(lowering);
    ARRAY_FOR_EACH (point, lowering->entered_loops)
        ARRAY_FOR_EACH (index, point->live)
            give_home(lowering, *index);
    lowering->is_entering = LLVMBuildAlloca(lowering->builder, emit->types[PEXE_I1], "");
    LLVMBuildStore(lowering->builder, LLVMConstAllOnes(emit->types[PEXE_I1]),
                   lowering->is_entering);
    take_over_values(lowering);
    return is_reached;
}

// Goes to the top of the outermost loop that begins after `position` in the order of blocks. Its
// phis keep the values that they have.
static void step_inwards(struct lowering *lowering, uint32_t position)
{
    const struct ordered_block *blocks = lowering->loops.blocks;
    uint32_t next = lowering->emit->unit->loop_block;
    ARRAY_FOR_EACH (point, lowering->entered_loops)
        if (blocks[point->block].position > position &&
            blocks[point->block].position < blocks[next].position)
            next = point->block;
    lowering->blocks[next].side_entrance = LLVMGetInsertBlock(lowering->builder);
    LLVMBuildBr(lowering->builder, lowering->blocks[next].first);
}

// Jumping into the middle of a nest would leave LLVM no loops that it can optimise. So the way in
// leads from the top of each loop to the top of the next, under a flag.
static void enter_loop(struct lowering *lowering, uint32_t block)
{
    const struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    if (block == emit->unit->loop_block) {
        LLVMBuildStore(builder, LLVMConstNull(emit->types[PEXE_I1]), lowering->is_entering);
        return;
    }
    LLVMBasicBlockRef inwards = append_block(emit, lowering->function),
                      onwards = insert_block(lowering);
    emit_unlikely_branch(emit,
                         LLVMBuildLoad2(builder, emit->types[PEXE_I1], lowering->is_entering, ""),
                         inwards, onwards);
    LLVMPositionBuilderAtEnd(builder, inwards);
    step_inwards(lowering, lowering->loops.blocks[block].position);
    LLVMPositionBuilderAtEnd(builder, onwards);
}

void lower_loop_entry_start(struct lowering *lowering)
{
    step_inwards(lowering, 0);
}

void lower_loop_top(struct lowering *lowering, uint32_t instruction)
{
    const struct live_point *point = liveness_point_at(lowering->entered_loops, instruction);
    if (point)
        enter_loop(lowering, point->block);
}

// The JIT's part of the lowering.
//
// Baseline code adds up roughly how many instructions each function has executed, and reports each
// time that passes a threshold. At the top of a loop the runtime may answer with a loop entry: an
// optimised copy of the function that starts there, from the live values in an array of slots.
#include "translator/lower/lowering.h"

// About a millisecond of baseline code. A pass through much code takes only one of its paths.
enum {
    HEAT_PER_REPORT = 1000000,
    HEAT_LIMIT_PER_PASS = 100
};

static void add_loop_point(struct lowering *lowering, uint32_t block)
{
    uint32_t instruction = lowering->body.blocks.items[block].first_instruction;
    while (lowering->body.instructions.items[instruction].opcode == PEXE_PHI)
        instruction++;
    ARRAY_PUSH(lowering->points, (struct flow_point){.block = block, .instruction = instruction});
}

// Threads share the counter without locking, since a lost update does no harm. Leaves the builder
// in the block that reports, and returns the block where the function goes on.
static LLVMBasicBlockRef count_heat(struct lowering *lowering, size_t size)
{
    const struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef counter =
        emit_offset(emit, emit->image, -(int64_t)sizeof(uint32_t) * (lowering->routine + 1));
    LLVMValueRef step = constant_i32(emit, size < HEAT_LIMIT_PER_PASS ? size : HEAT_LIMIT_PER_PASS);
    LLVMValueRef heat =
        LLVMBuildAdd(builder, LLVMBuildLoad2(builder, emit->i32, counter, ""), step, "");
    LLVMBuildStore(builder, heat, counter);
    LLVMBasicBlockRef report = append_block(emit, lowering->function),
                      next = insert_block(lowering);
    LLVMBuildCondBr(
        builder, LLVMBuildICmp(builder, LLVMIntUGE, heat, constant_i32(emit, HEAT_PER_REPORT), ""),
        report, next);
    LLVMPositionBuilderAtEnd(builder, report);
    return next;
}

static LLVMValueRef report_heat(struct lowering *lowering, uint32_t block,
                                LLVMValueRef earlier_reports)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef arguments[] = {constant_i32(emit, lowering->routine), constant_i32(emit, block),
                                earlier_reports};
    return emit_runtime_call(emit, RUNTIME_REPORT_HEAT, emit->pointer, arguments, 3);
}

void begin_counted_function(struct lowering *lowering)
{
    const struct emitter *emit = lowering->emit;
    for (uint32_t block = 0; block < lowering->body.blocks.count; block++)
        if (lowering->flow.blocks[block].loop_size)
            add_loop_point(lowering, block);
    flow_find_live_values(&lowering->flow, lowering->points.items, lowering->points.count);
    if (lowering->points.count > 0) {
        size_t most_live = 0;
        ARRAY_FOR_EACH (point, lowering->points)
            most_live = point->live.count > most_live ? point->live.count : most_live;
        lowering->frame = emit_slots(emit, most_live);
        lowering->reports = LLVMBuildAlloca(lowering->builder, emit->i32, "");
        LLVMBuildStore(lowering->builder, constant_i32(emit, 0), lowering->reports);
    }

    LLVMBasicBlockRef next = count_heat(lowering, lowering->body.instructions.count);
    report_heat(lowering, 0, constant_i32(emit, 0));
    LLVMBuildBr(lowering->builder, next);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}

static LLVMTypeRef loop_entry_type(const struct lowering *lowering)
{
    return LLVMFunctionType(lowering->emit->types[lowering->signature->result],
                            &lowering->emit->pointer, 1, false);
}

static void count_loop(struct lowering *lowering, const struct flow_point *point)
{
    const struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef next = count_heat(lowering, lowering->flow.blocks[point->block].loop_size);
    LLVMValueRef reports = LLVMBuildLoad2(builder, emit->i32, lowering->reports, "");
    LLVMBuildStore(builder, LLVMBuildAdd(builder, reports, constant_i32(emit, 1), ""),
                   lowering->reports);
    LLVMValueRef entry = report_heat(lowering, point->block, reports);
    LLVMBasicBlockRef hand_over = insert_block(lowering);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, entry, ""), next, hand_over);

    LLVMPositionBuilderAtEnd(builder, hand_over);
    for (size_t i = 0; i < point->live.count; i++)
        save_value(lowering, point->live.items[i], emit_slot_address(emit, lowering->frame, i));
    emit_return(lowering,
                LLVMBuildCall2(builder, loop_entry_type(lowering), entry, &lowering->frame, 1, ""));
    LLVMPositionBuilderAtEnd(builder, next);
}

// The loop to enter and those round it.
static void find_enclosing_loops(struct lowering *lowering, uint32_t target)
{
    const struct flow *flow = &lowering->flow;
    AUTO_FREE bool *is_reached = flow_reachable_from(flow, target);
    uint32_t position = flow->blocks[target].position;
    for (uint32_t block = 0; block < lowering->body.blocks.count; block++)
        if (is_reached[block] && flow->blocks[block].position <= position &&
            position < flow->blocks[block].loop_end)
            add_loop_point(lowering, block);
    flow_find_live_values(flow, lowering->points.items, lowering->points.count);
}

// The baseline caller has made the guest frame, and restores the guest stack pointer.
void begin_loop_entry(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    find_enclosing_loops(lowering, emit->unit->loop_block);
    struct routine_symbol symbol = program_routine_symbol(emit->program, lowering->routine);
    AUTO_FREE char *name = allocate_text("%s" BODY_SUFFIX, symbol.text);
    lowering->function = declare_function(emit, name, loop_entry_type(lowering));
    begin_definition(emit, lowering->function);
    find_variables(lowering);
    ARRAY_FOR_EACH (point, lowering->points)
        ARRAY_FOR_EACH (index, point->live)
            give_home(lowering, *index);
    LLVMValueRef slots = LLVMGetParam(lowering->function, 0);
    ARRAY_FOR_EACH (point, lowering->points)
        for (size_t i = 0; point->block == emit->unit->loop_block && i < point->live.count; i++)
            restore_value(lowering, point->live.items[i], emit_slot_address(emit, slots, i));
    lowering->is_entering = LLVMBuildAlloca(lowering->builder, emit->types[PEXE_I1], "");
    LLVMBuildStore(lowering->builder, LLVMConstAllOnes(emit->types[PEXE_I1]),
                   lowering->is_entering);
}

// Goes to the top of the outermost loop that begins after `position` in the flow's order. Its phis
// keep the values that they have.
static void step_inwards(struct lowering *lowering, uint32_t position)
{
    const struct flow_block *blocks = lowering->flow.blocks;
    uint32_t next = lowering->emit->unit->loop_block;
    ARRAY_FOR_EACH (point, lowering->points)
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
    step_inwards(lowering, lowering->flow.blocks[block].position);
    LLVMPositionBuilderAtEnd(builder, onwards);
}

void lower_loop_entry_start(struct lowering *lowering)
{
    step_inwards(lowering, 0);
}

void lower_loop_top(struct lowering *lowering, uint32_t instruction)
{
    const struct flow_point *point =
        lowering->reports || lowering->is_entering ? find_point(lowering, instruction) : NULL;
    if (point && lowering->reports)
        count_loop(lowering, point);
    else if (point)
        enter_loop(lowering, point->block);
}

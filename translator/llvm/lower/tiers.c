// The JIT's part of the lowering.
//
// Baseline code adds up roughly how many instructions each function has executed, and reports each
// time that passes a threshold. At the top of a loop the runtime may answer with a loop entry: an
// optimised copy of the function that starts there, from the live values in an array of slots.
// Slot 0 counts the reports of the one call.
#include "translator/llvm/lower/lowering.h"

// About a millisecond of baseline code.
enum {
    HEAT_PER_REPORT = 1000000
};

// A pass through code of many blocks takes only one of its paths.
static size_t heat_of_pass(const struct pexe_body *body, size_t size)
{
    enum {
        BLOCKS_IN_A_PATH = 20
    };
    size_t path = BLOCKS_IN_A_PATH * body->instructions.count / body->blocks.count;
    return size < path ? size : path;
}

static void add_loop_point(struct lowering *lowering, uint32_t block)
{
    uint32_t instruction = lowering->body.blocks.items[block].first_instruction;
    while (lowering->body.instructions.items[instruction].opcode == PEXE_PHI)
        instruction++;
    ARRAY_PUSH(lowering->points, (struct flow_point){.block = block, .instruction = instruction});
}

static LLVMValueRef counter_of(const struct lowering *lowering)
{
    return emit_offset(lowering->emit, lowering->emit->image,
                       -(int64_t)sizeof(uint32_t) * (lowering->routine + 1));
}

// Threads share the counter without locking, since a lost update does no harm. Returns the block
// where the function goes on.
static LLVMBasicBlockRef count_heat(struct lowering *lowering, size_t size,
                                    LLVMBasicBlockRef report)
{
    const struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef counter = counter_of(lowering);
    LLVMValueRef step = constant_i32(emit, heat_of_pass(&lowering->body, size));
    LLVMValueRef heat =
        LLVMBuildAdd(builder, LLVMBuildLoad2(builder, emit->i32, counter, ""), step, "");
    LLVMBuildStore(builder, heat, counter);
    LLVMBasicBlockRef next = insert_block(lowering);
    LLVMBuildCondBr(
        builder, LLVMBuildICmp(builder, LLVMIntUGE, heat, constant_i32(emit, HEAT_PER_REPORT), ""),
        report, next);
    return next;
}

static LLVMValueRef report_heat(struct lowering *lowering, uint32_t block, LLVMValueRef reports)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef arguments[] = {constant_i32(emit, lowering->routine), constant_i32(emit, block),
                                reports};
    return emit_runtime_call(emit, RUNTIME_REPORT_HEAT, emit->pointer, arguments, 3);
}

// Gives a slot to each value that is live at the top of any loop, and returns how many there are.
static uint32_t assign_slots(struct lowering *lowering)
{
    for (uint32_t block = 0; block < lowering->body.blocks.count; block++)
        if (lowering->flow.blocks[block].loop_size)
            add_loop_point(lowering, block);
    flow_find_live_values(&lowering->flow, lowering->points.items, lowering->points.count);
    uint32_t count = 1;
    ARRAY_FOR_EACH (point, lowering->points)
        ARRAY_FOR_EACH (index, point->live)
            if (!lowering->values[*index].slot)
                lowering->values[*index].slot = count++;
    return count;
}

// Baseline code keeps such values in memory anyway. With the slots as their homes, handing over to
// a loop entry takes no code.
void begin_counted_function(struct lowering *lowering)
{
    const struct emitter *emit = lowering->emit;
    uint32_t slot_count = assign_slots(lowering);
    if (lowering->points.count > 0) {
        lowering->frame = emit_slots(emit, slot_count);
        LLVMBuildStore(lowering->builder, constant_i32(emit, 0), lowering->frame);
    }
    house_variables(lowering);

    LLVMBasicBlockRef report = append_block(emit, lowering->function);
    LLVMBasicBlockRef next = count_heat(lowering, lowering->body.instructions.count, report);
    LLVMPositionBuilderAtEnd(lowering->builder, report);
    report_heat(lowering, 0, LLVMConstNull(emit->pointer));
    LLVMBuildBr(lowering->builder, next);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}

// Each run begins with its counters at zero.
void report_first_call(struct lowering *lowering)
{
    const struct emitter *emit = lowering->emit;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef report = append_block(emit, lowering->function),
                      next = insert_block(lowering);
    LLVMValueRef heat = LLVMBuildLoad2(builder, emit->i32, counter_of(lowering), "");
    emit_unlikely_branch(emit, LLVMBuildIsNull(builder, heat, ""), report, next);

    LLVMPositionBuilderAtEnd(builder, report);
    report_heat(lowering, 0, LLVMConstNull(emit->pointer));
    LLVMBuildStore(builder, constant_i32(emit, 1), counter_of(lowering));
    LLVMBuildBr(builder, next);
    LLVMPositionBuilderAtEnd(builder, next);
}

static LLVMTypeRef loop_entry_type(const struct lowering *lowering)
{
    return LLVMFunctionType(lowering->emit->types[lowering->signature->result],
                            &lowering->emit->pointer, 1, false);
}

// Returns the phi that takes the loop entry's address.
static LLVMValueRef build_hand_over(struct lowering *lowering)
{
    LLVMPositionBuilderAtEnd(lowering->builder, append_block(lowering->emit, lowering->function));
    LLVMValueRef entry = LLVMBuildPhi(lowering->builder, lowering->emit->pointer, "");
    emit_return(lowering, emit_guest_call(lowering->emit, loop_entry_type(lowering), entry,
                                          &lowering->frame));
    return entry;
}

static void count_loop(struct lowering *lowering, uint32_t block)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef report = append_block(lowering->emit, lowering->function);
    LLVMBasicBlockRef next = count_heat(lowering, lowering->flow.blocks[block].loop_size, report);
    if (!lowering->hand_over)
        lowering->hand_over = build_hand_over(lowering);

    LLVMPositionBuilderAtEnd(builder, report);
    LLVMValueRef entry = report_heat(lowering, block, lowering->frame);
    LLVMAddIncoming(lowering->hand_over, &entry, &report, 1);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, entry, ""), next,
                    LLVMGetInstructionParent(lowering->hand_over));
    LLVMPositionBuilderAtEnd(builder, next);
}

// Keeps only the points of the loop to enter, and of those round it.
static void keep_enclosing_loops(struct lowering *lowering, uint32_t target)
{
    const struct flow_block *blocks = lowering->flow.blocks;
    AUTO_FREE bool *is_reached = flow_reachable_from(&lowering->flow, target);
    size_t kept = 0;
    ARRAY_FOR_EACH (point, lowering->points) {
        const struct flow_block *top = &blocks[point->block];
        if (is_reached[point->block] && top->position <= blocks[target].position &&
            blocks[target].position < top->loop_end)
            lowering->points.items[kept++] = *point;
        else
            free(point->live.items);
    }
    lowering->points.count = kept;
}

// The baseline caller has made the guest frame, and restores the guest stack pointer.
void begin_loop_entry(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    assign_slots(lowering);
    keep_enclosing_loops(lowering, emit->unit->loop_block);
    struct routine_symbol symbol = program_routine_symbol(emit->program, lowering->routine);
    AUTO_FREE char *name = allocate_text("%s" BODY_SUFFIX, symbol.text);
    lowering->function = declare_function(emit, name, loop_entry_type(lowering));
    begin_definition(emit, lowering->function);
    house_variables(lowering);
    ARRAY_FOR_EACH (point, lowering->points) {
        ARRAY_FOR_EACH (index, point->live) {
            give_home(lowering, *index);
            if (point->block != emit->unit->loop_block)
                continue;
            LLVMValueRef slot = emit_slot_address(emit, LLVMGetParam(lowering->function, 0),
                                                  lowering->values[*index].slot);
            define_value(lowering, *index,
                         LLVMBuildLoad2(lowering->builder, held_type(lowering, *index), slot, ""));
        }
    }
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
    const struct unit *unit = lowering->emit->unit;
    const struct flow_point *point =
        unit->counts_heat || unit->loop_block ? find_point(lowering, instruction) : NULL;
    if (point && unit->counts_heat)
        count_loop(lowering, point->block);
    else if (point)
        enter_loop(lowering, point->block);
}

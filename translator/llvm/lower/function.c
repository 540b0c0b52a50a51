// A function's blocks and the flow between them.
#include "translator/llvm/lower/lowering.h"

static LLVMBasicBlockRef edge_target(const struct lowering *lowering,
                                     const struct pexe_instruction *instruction, uint32_t index)
{
    uint32_t block = pexe_edge_block(&lowering->body, instruction, index);
    return lowering->blocks[block].first ? lowering->blocks[block].first : lowering->slow_path;
}

static LLVMValueRef lower_branch(struct lowering *lowering, const struct pexe_instruction *branch)
{
    LLVMBasicBlockRef if_true = edge_target(lowering, branch, 0);
    if (branch->operand_count == 0)
        return LLVMBuildBr(lowering->builder, if_true);
    LLVMValueRef result = emit_branch(lowering->emit, use_operand(lowering, branch, 0), if_true,
                                      edge_target(lowering, branch, 1));
    const struct pexe_body *body = &lowering->body;
    enum pexe_hint hint = pexe_hint_of(body, pexe_definition(body, pexe_operand(body, branch, 0)));
    if (hint != PEXE_NO_HINT)
        expect_branch(lowering->emit, result, hint == PEXE_LIKELY);
    return result;
}

static LLVMValueRef lower_switch(struct lowering *lowering,
                                 const struct pexe_instruction *instruction)
{
    isolate_slow_instruction(lowering);
    LLVMValueRef value = use_operand(lowering, instruction, 0);
    LLVMValueRef result =
        LLVMBuildSwitch(lowering->builder, value, edge_target(lowering, instruction, 0),
                        instruction->edge_count - 1);
    for (uint32_t i = 1; i < instruction->edge_count; i++) {
        uint64_t label = lowering->body.edges.items[instruction->first_edge + i].case_value;
        LLVMAddCase(result, LLVMConstInt(LLVMTypeOf(value), label, false),
                    edge_target(lowering, instruction, i));
    }
    return result;
}

// For the instructions that mean in LLVM just what they mean in a pexe.
static LLVMValueRef lower_as_is(struct lowering *lowering,
                                const struct pexe_instruction *instruction)
{
    LLVMValueRef first = use_operand(lowering, instruction, 0),
                 second = use_operand(lowering, instruction, 1);
    if (instruction->opcode == PEXE_EXTRACT)
        return LLVMBuildExtractElement(lowering->builder, first, second, "");
    LLVMValueRef third = use_operand(lowering, instruction, 2);
    if (instruction->opcode == PEXE_INSERT)
        return LLVMBuildInsertElement(lowering->builder, first, second, third, "");
    return LLVMBuildSelect(lowering->builder, first, second, third, "");
}

static LLVMValueRef lower_instruction(struct lowering *lowering,
                                      const struct pexe_instruction *instruction)
{
    switch (instruction->opcode) {
    case PEXE_BINARY: return lower_binary(lowering, instruction);
    case PEXE_CAST: return lower_cast(lowering, instruction);
    case PEXE_COMPARE: return lower_compare(lowering, instruction);
    case PEXE_SELECT:
    case PEXE_EXTRACT:
    case PEXE_INSERT: return lower_as_is(lowering, instruction);
    case PEXE_ALLOCA: return lower_dynamic_alloca(lowering, instruction);
    case PEXE_LOAD: return lower_load(lowering, instruction);
    case PEXE_STORE: lower_store(lowering, instruction); return NULL;
    case PEXE_CALL:
    case PEXE_CALL_INDIRECT: return lower_call(lowering, instruction);
    case PEXE_RETURN:
        lower_return(lowering,
                     instruction->operand_count ? use_operand(lowering, instruction, 0) : NULL);
        return NULL;
    case PEXE_BRANCH: return lower_branch(lowering, instruction);
    case PEXE_SWITCH: return lower_switch(lowering, instruction);
    case PEXE_UNREACHABLE:
        return LLVMBuildBr(lowering->builder, trap_block(lowering, TRAP_UNREACHABLE));
    case PEXE_PHI: break;
    }
    abort();
}

static void lower_block(struct lowering *lowering, uint32_t number)
{
    const struct pexe_body *body = &lowering->body;
    const struct pexe_instruction *first = pexe_block_start(body, number), *next = first;
    struct lowered_block *block = &lowering->blocks[number];
    lowering->block = number;
    LLVMPositionBuilderAtEnd(lowering->builder, block->first);

    for (; next->opcode == PEXE_PHI; next++)
        LLVMBuildPhi(lowering->builder, lowering->emit->types[next->type], "");
    LLVMValueRef phi = LLVMGetFirstInstruction(block->first);
    for (; first < next; first++, phi = LLVMGetNextInstruction(phi))
        define_value(lowering, first->result - body->first_value_id, phi);
    lower_loop_top(lowering, pexe_index_of(body, next));

    for (; next <= pexe_terminator(body, number); next++) {
        if (next->opcode == PEXE_ALLOCA &&
            guest_frame_alloca(&lowering->guest_frame, body, next->result).kind !=
                ALLOCA_NOT_IN_FRAME)
            continue;
        describe_instruction(lowering, next);
        LLVMValueRef result = lower_instruction(lowering, next);
        if (next->type != PEXE_VOID)
            define_value(lowering, next->result - body->first_value_id, result);
    }
    block->last = LLVMGetInsertBlock(lowering->builder);
}

// One predecessor may appear twice, and must bring the very same LLVM value both times.
static void connect_phi(struct lowering *lowering, const struct pexe_instruction *instruction,
                        LLVMValueRef phi)
{
    for (uint32_t i = 0; i < instruction->edge_count; i++) {
        struct lowered_block *source =
            &lowering->blocks[pexe_edge_block(&lowering->body, instruction, i)];
        if (!source->last)
            continue;
        if (source->latest_phi != phi) {
            LLVMPositionBuilderBefore(lowering->builder, LLVMGetBasicBlockTerminator(source->last));
            source->latest_phi = phi;
            source->latest_value = use_operand(lowering, instruction, i);
        }
        LLVMAddIncoming(phi, &source->latest_value, &source->last, 1);
    }
}

// A phi that has no home is dead.
static void keep_phi(struct lowering *lowering, const struct pexe_instruction *instruction,
                     LLVMValueRef phi, LLVMBasicBlockRef source)
{
    bool has_home = lowering->values[instruction->result - lowering->body.first_value_id].home;
    LLVMPositionBuilderBefore(lowering->builder, LLVMGetBasicBlockTerminator(source));
    LLVMValueRef value =
        has_home ? use_value(lowering, instruction->result) : LLVMConstNull(LLVMTypeOf(phi));
    LLVMAddIncoming(phi, &value, &source, 1);
}

static void connect_phis(struct lowering *lowering, uint32_t number)
{
    const struct pexe_instruction *instruction = pexe_block_start(&lowering->body, number);
    LLVMValueRef phi = LLVMGetFirstInstruction(lowering->blocks[number].first);
    for (; instruction->opcode == PEXE_PHI; instruction++, phi = LLVMGetNextInstruction(phi)) {
        connect_phi(lowering, instruction, phi);
        if (lowering->blocks[number].side_entrance)
            keep_phi(lowering, instruction, phi, lowering->blocks[number].side_entrance);
    }
}

// The blocks keep the file's order, but are filled in an order that puts definitions first.
static void lower_blocks(struct lowering *lowering, const bool *is_reached)
{
    for (uint32_t block = (uint32_t)lowering->body.blocks.count; block-- > 1;)
        if (is_reached[block])
            lowering->blocks[block].first = insert_block(lowering);
    if (is_reached[0])
        lowering->blocks[0].first = LLVMGetInsertBlock(lowering->builder);
    else
        lower_loop_entry_start(lowering);
    ARRAY_FOR_EACH (block, lowering->loops.flow.order)
        if (is_reached[*block])
            lower_block(lowering, *block);
    ARRAY_FOR_EACH (block, lowering->loops.flow.order)
        if (is_reached[*block])
            connect_phis(lowering, *block);
}

static void begin_plain_function(struct lowering *lowering, LLVMValueRef function)
{
    lowering->function = function;
    begin_definition(lowering->emit, lowering->function);
    house_variables(lowering);
    for (uint32_t i = 0; i < lowering->signature->parameter_count; i++)
        define_value(lowering, i,
                     emit_parameter(lowering->emit, lowering->function, i,
                                    lowering->signature->parameters[i]));
    lower_frame(lowering);
}

// Returns a flag for each block, for free(): whether the code reaches it.
static bool *begin_function(struct lowering *lowering)
{
    if (lowering->emit->unit->loop_block)
        return begin_loop_entry(lowering);
    if (lowering->guest_frame.calls_setjmp)
        begin_resumable_function(lowering);
    else
        begin_plain_function(lowering, declare_routine(lowering->emit, lowering->routine));
    bool *is_reached = allocate(lowering->body.blocks.count, sizeof *is_reached);
    ARRAY_FOR_EACH (block, lowering->loops.flow.order)
        is_reached[*block] = true;
    return is_reached;
}

static void lowering_open(struct lowering *lowering, struct emitter *emit, uint32_t routine)
{
    const struct pexe_module *module = emit->program->module;
    *lowering = (struct lowering){
        .emit = emit,
        .builder = emit->builder,
        .routine = routine,
        .signature = pexe_signature_of(module, routine),
    };
    pexe_decode_body(module, routine, &lowering->body);
    lowering->loops = loops_find(&lowering->body);
    lowering->guest_frame = emit->unit->is_for_gdb
                                ? guest_frame_lay_out_for_gdb(module, &lowering->body)
                                : guest_frame_lay_out(module, &lowering->body);
    lowering->values = allocate(lowering->body.values.count, sizeof *lowering->values);
    lowering->blocks = allocate(lowering->body.blocks.count, sizeof *lowering->blocks);
}

static void lowering_close(struct lowering *lowering)
{
    liveness_free(lowering->entered_loops);
    resumable_free(&lowering->resumable);
    free(lowering->blocks);
    free(lowering->values);
    guest_frame_free(&lowering->guest_frame);
    loops_free(&lowering->loops);
    pexe_free_body(&lowering->body);
}

void lower_function(struct emitter *emit, uint32_t routine)
{
    struct lowering lowering;
    lowering_open(&lowering, emit, routine);
    AUTO_FREE bool *is_reached = begin_function(&lowering);
    describe_function(&lowering);
    lower_blocks(&lowering, is_reached);
    finish_describing_function(&lowering);
    lowering_close(&lowering);
}

void lower_quick_copy(struct emitter *emit, struct quick_copy copy)
{
    struct lowering lowering;
    lowering_open(&lowering, emit, copy.routine);
    AUTO_FREE bool *is_quick = find_quick_blocks(emit->program->module, &lowering.loops);
    // Only the function itself needs a frame, or can be resumed.
    lowering.guest_frame.is_reserved = lowering.guest_frame.calls_setjmp = false;
    begin_plain_function(&lowering, copy.function);
    lowering.slow_path = append_block(emit, copy.function);
    lower_blocks(&lowering, is_quick);
    lower_slow_path(&lowering);
    lowering_close(&lowering);
}

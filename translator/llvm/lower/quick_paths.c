// A pexe has been inlined already, but not the C library's wrappers that pair a few instructions
// with a long way round for odd arguments, as `sqrt` does. In a loop, the call then costs more than
// the work.
//
// A function's *quick paths* lead from its entry to a return through no loop, and touch no memory.
// A loop calls a copy that has only those, which LLVM inlines. Where the copy would leave them, it
// calls the function itself: nothing has happened yet, so that can start again. And since a quick
// path cannot trap, no backtrace lacks a frame.
#include "translator/llvm/lower/lowering.h"

enum {
    LARGEST_FUNCTION = 400, // in instructions, like the next two
    LARGEST_LEAF = 40,
    LARGEST_COPY = 100,
    MOST_COPIES = 32, // in one function
};

static bool is_quick_intrinsic(enum pexe_intrinsic intrinsic)
{
    return intrinsic == PEXE_BSWAP || intrinsic == PEXE_CTPOP || intrinsic == PEXE_CTLZ ||
           intrinsic == PEXE_CTTZ || intrinsic == PEXE_SQRT || intrinsic == PEXE_FABS;
}

static bool is_quick_instruction(const struct pexe_module *module, const struct pexe_body *body,
                                 const struct pexe_instruction *instruction)
{
    switch (instruction->opcode) {
    case PEXE_BINARY:
        if (pexe_types[instruction->type].is_float)
            return instruction->detail != PEXE_SREM;
        return instruction->detail < PEXE_UDIV || instruction->detail > PEXE_SREM;
    case PEXE_CAST:
    case PEXE_COMPARE:
    case PEXE_SELECT:
    case PEXE_EXTRACT:
    case PEXE_INSERT:
    case PEXE_PHI:
    case PEXE_BRANCH:
    case PEXE_RETURN: return true;
    case PEXE_CALL: return is_quick_intrinsic(pexe_called_intrinsic(module, body, instruction));
    default: return false;
    }
}

// Whether all of a function is quick.
static bool is_quick_leaf(const struct pexe_module *module, uint32_t function)
{
    const struct pexe_function *facts = &module->functions.items[function];
    if (facts->intrinsic != PEXE_NOT_INTRINSIC || facts->is_operation ||
        facts->instruction_count > LARGEST_LEAF)
        return false;
    struct pexe_body body;
    pexe_decode_body(module, function, &body);
    struct loops loops = loops_find(&body);
    bool is_quick = loops.greatest_depth == 0;
    ARRAY_FOR_EACH (instruction, body.instructions)
        is_quick = is_quick && is_quick_instruction(module, &body, instruction);
    loops_free(&loops);
    pexe_free_body(&body);
    return is_quick;
}

// In instructions, with those of the leaves that it calls. Zero if the block is not quick.
static uint32_t quick_size(const struct pexe_module *module, const struct loops *loops,
                           uint32_t block)
{
    const struct pexe_body *body = loops->body;
    if (loops->blocks[block].depth > 0)
        return 0;
    uint32_t size = body->blocks.items[block].instruction_count;
    for (const struct pexe_instruction *instruction = pexe_block_start(body, block);
         instruction <= pexe_terminator(body, block); instruction++) {
        if (is_quick_instruction(module, body, instruction))
            continue;
        if (instruction->opcode != PEXE_CALL ||
            !is_quick_leaf(module, pexe_operand(body, instruction, 0)))
            return 0;
        size += module->functions.items[pexe_operand(body, instruction, 0)].instruction_count;
    }
    return size;
}

bool *find_quick_blocks(const struct pexe_module *module, const struct loops *loops)
{
    const struct pexe_body *body = loops->body;
    // Forwards, to those that quick blocks lead to. Outside loops, edges follow the order.
    AUTO_FREE uint32_t *sizes = allocate(body->blocks.count, sizeof *sizes);
    AUTO_FREE bool *is_reached = allocate(body->blocks.count, sizeof *is_reached);
    is_reached[0] = true;
    for (uint32_t position = 0; position < loops->reachable_count; position++) {
        uint32_t block = loops->order[position];
        sizes[block] = is_reached[block] ? quick_size(module, loops, block) : 0;
        const struct pexe_instruction *end = pexe_terminator(body, block);
        for (uint32_t edge = 0; sizes[block] > 0 && edge < end->edge_count; edge++)
            is_reached[pexe_edge_block(body, end, edge)] = true;
    }
    // Backwards, to those of them that lead to a return.
    bool *is_quick = allocate(body->blocks.count, sizeof *is_quick);
    uint32_t total = 0;
    for (uint32_t position = loops->reachable_count; position-- > 0;) {
        uint32_t block = loops->order[position];
        const struct pexe_instruction *end = pexe_terminator(body, block);
        bool returns = end->opcode == PEXE_RETURN;
        for (uint32_t edge = 0; edge < end->edge_count; edge++)
            returns = returns || is_quick[pexe_edge_block(body, end, edge)];
        is_quick[block] = returns && sizes[block] > 0;
        total += is_quick[block] ? sizes[block] : 0;
    }
    is_quick[0] = is_quick[0] && total <= LARGEST_COPY;
    return is_quick;
}

static bool has_quick_paths(const struct pexe_module *module, uint32_t function)
{
    const struct pexe_function *facts = &module->functions.items[function];
    if (facts->instruction_count > LARGEST_FUNCTION || facts->is_operation ||
        pexe_signature_of(module, function)->result == PEXE_VOID)
        return false;
    struct pexe_body body;
    pexe_decode_body(module, function, &body);
    struct loops loops = loops_find(&body);
    AUTO_FREE bool *is_quick = find_quick_blocks(module, &loops);
    loops_free(&loops);
    pexe_free_body(&body);
    return is_quick[0];
}

// Null if the function has no quick paths.
static LLVMValueRef declare_quick_copy(struct emitter *emit, uint32_t function)
{
    const struct pexe_module *module = emit->program->module;
    const void *key = &module->functions.items[function];
    if (pointer_map_has(&emit->quick_copies, key))
        return pointer_map_get(&emit->quick_copies, key);
    LLVMValueRef copy = NULL;
    if (has_quick_paths(module, function)) {
        copy = declare_inlined(emit, program_routine_signature(emit->program, function));
        ARRAY_PUSH(emit->wanted_copies, (struct quick_copy){function, copy});
    }
    pointer_map_set(&emit->quick_copies, key, copy);
    return copy;
}

LLVMValueRef choose_callee(struct lowering *lowering, uint32_t function)
{
    bool is_worth_it = lowering->slow_path || lowering->loops.blocks[lowering->block].depth > 0;
    LLVMValueRef copy = NULL;
    const struct unit *unit = lowering->emit->unit;
    bool may_inline = unit->level > 1 && !unit->is_for_gdb; // which would miss breakpoints
    if (is_worth_it && may_inline && lowering->copy_count < MOST_COPIES)
        copy = declare_quick_copy(lowering->emit, function);
    if (!copy)
        return declare_routine(lowering->emit, function);
    lowering->copy_count++;
    return copy;
}

void lower_slow_path(struct lowering *lowering)
{
    struct emitter *emit = lowering->emit;
    const struct pexe_signature *signature = lowering->signature;
    LLVMPositionBuilderAtEnd(lowering->builder, lowering->slow_path);
    AUTO_FREE LLVMValueRef *arguments = allocate(signature->parameter_count, sizeof *arguments);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        arguments[i] = use_value(lowering, lowering->body.first_value_id + i);
    LLVMValueRef result =
        emit_guest_call(emit, program_routine_signature(emit->program, lowering->routine),
                        declare_routine(emit, lowering->routine), arguments, false);
    emit_guest_return(emit, signature->result, result);
}

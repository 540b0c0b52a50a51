// A function is split in three steps. Its instructions are visited so that each comes after the
// definitions of its operands, and the parts of each result are recorded. Then the phis, which may
// use later values, get their operands. Last, the old instructions are deleted; until then they
// serve as the keys under which their parts are found.
#include "simplify/ir/split.h"
#include "base/pointer_map.h"

struct splitter {
    struct rewriter *rewriter;
    const struct split_rules *rules;
    LLVMValueRef function, current;
    LLVMValueRef *result;        // of the current instruction, once the rules ask for it
    struct pointer_map parts;    // of each unwanted value met so far
    struct pointer_map replaced; // the instructions in `dead`
    value_list dead;
    ARRAY(LLVMValueRef *) lists; // every list of parts, to be freed
};

bool split_is_unwanted(const struct splitter *splitter, LLVMTypeRef type)
{
    return splitter->rules->is_unwanted(type);
}

static unsigned part_count(const struct splitter *splitter, LLVMTypeRef type)
{
    const struct split_rules *rules = splitter->rules;
    return rules->part_count && rules->is_unwanted(type) ? rules->part_count(type) : 1;
}

static LLVMValueRef *new_list(struct splitter *splitter, LLVMTypeRef type)
{
    LLVMValueRef *parts = allocate(part_count(splitter, type) + 1, sizeof *parts);
    ARRAY_PUSH(splitter->lists, parts);
    return parts;
}

static LLVMValueRef *take_apart(struct splitter *splitter, LLVMValueRef whole)
{
    LLVMValueRef *parts = new_list(splitter, LLVMTypeOf(whole));
    unsigned count = part_count(splitter, LLVMTypeOf(whole));
    for (unsigned part = 0; part < count; part++)
        parts[part] = splitter->rules->take_apart(splitter->rewriter, whole, part);
    pointer_map_set(&splitter->parts, whole, parts);
    return parts;
}

LLVMValueRef *split_parts(struct splitter *splitter, LLVMValueRef value)
{
    assert(split_is_unwanted(splitter, LLVMTypeOf(value)));
    LLVMValueRef *parts = pointer_map_get(&splitter->parts, value);
    if (parts)
        return parts;
    // Only unreachable code can use an instruction that we have not met.
    if (LLVMIsAInstruction(value))
        return split_parts(splitter, LLVMGetUndef(LLVMTypeOf(value)));
    // Arguments and constants are taken apart once, where that serves every use.
    struct rewriter *rewriter = splitter->rewriter;
    ir_position_at_entry(rewriter, splitter->function);
    parts = take_apart(splitter, value);
    LLVMPositionBuilderBefore(rewriter->builder, splitter->current);
    return parts;
}

LLVMValueRef *split_operand(struct splitter *splitter, LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    if (split_is_unwanted(splitter, LLVMTypeOf(operand)))
        return split_parts(splitter, operand);
    LLVMValueRef *itself = new_list(splitter, LLVMTypeOf(operand));
    *itself = operand;
    return itself;
}

LLVMValueRef *split_result(struct splitter *splitter)
{
    if (!splitter->result)
        splitter->result = new_list(splitter, LLVMTypeOf(splitter->current));
    return splitter->result;
}

// Phis start empty, because their operands may come later.
static void split_phi(struct splitter *splitter, LLVMValueRef phi)
{
    LLVMTypeRef type = LLVMTypeOf(phi);
    LLVMValueRef *models = split_parts(splitter, LLVMGetUndef(type));
    LLVMValueRef *result = split_result(splitter);
    for (unsigned part = 0; models[part]; part++)
        result[part] = LLVMBuildPhi(splitter->rewriter->builder, LLVMTypeOf(models[part]), "");
}

static void fill_phi(struct splitter *splitter, LLVMValueRef phi)
{
    LLVMValueRef *phis = split_parts(splitter, phi);
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, edge);
        LLVMValueRef *values = split_operand(splitter, phi, edge);
        for (unsigned part = 0; phis[part]; part++)
            LLVMAddIncoming(phis[part], &values[part], &block, 1);
    }
}

static void split_select(struct splitter *splitter, LLVMValueRef select)
{
    LLVMValueRef *if_true = split_operand(splitter, select, 1);
    LLVMValueRef *if_false = split_operand(splitter, select, 2);
    LLVMValueRef *result = split_result(splitter);
    for (unsigned part = 0; if_true[part]; part++)
        result[part] =
            choose(splitter->rewriter, LLVMGetOperand(select, 0), if_true[part], if_false[part]);
}

static void split_freeze(struct splitter *splitter, LLVMValueRef freeze)
{
    LLVMValueRef *operand = split_operand(splitter, freeze, 0);
    LLVMValueRef *result = split_result(splitter);
    for (unsigned part = 0; operand[part]; part++)
        result[part] = LLVMBuildFreeze(splitter->rewriter->builder, operand[part], "");
}

static void restore_operands(struct splitter *splitter, LLVMValueRef user)
{
    struct rewriter *rewriter = splitter->rewriter;
    for (unsigned index = 0; index < ir_operand_count(user); index++) {
        LLVMValueRef operand = LLVMGetOperand(user, index);
        if (!pointer_map_has(&splitter->replaced, operand))
            continue;
        LLVMValueRef *parts = split_parts(splitter, operand);
        LLVMPositionBuilderBefore(rewriter->builder, user);
        LLVMSetOperand(user, index,
                       splitter->rules->put_together(rewriter, LLVMTypeOf(operand), parts));
    }
}

static void keep(struct splitter *splitter, LLVMValueRef instruction)
{
    restore_operands(splitter, instruction);
    if (!split_is_unwanted(splitter, LLVMTypeOf(instruction)))
        return;
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (!next) {
        ir_reject(splitter->rewriter, instruction, "invokes must be lowered before this pass");
        return;
    }
    LLVMPositionBuilderBefore(splitter->rewriter->builder, next);
    take_apart(splitter, instruction);
}

static void retire(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMValueRef *result = splitter->result;
    if (split_is_unwanted(splitter, LLVMTypeOf(instruction)))
        pointer_map_set(&splitter->parts, instruction, result);
    else if (*result && *result != instruction)
        LLVMReplaceAllUsesWith(instruction, *result);
    if (*result && !result[1] && LLVMIsAInstruction(*result) && !*ir_name(*result))
        ir_take_name(*result, instruction);
    pointer_map_add(&splitter->replaced, instruction);
    ARRAY_PUSH(splitter->dead, instruction);
}

static void split_instruction(struct splitter *splitter, LLVMValueRef instruction)
{
    splitter->current = instruction;
    splitter->result = NULL;
    LLVMPositionBuilderBefore(splitter->rewriter->builder, instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMPHI)
        split_phi(splitter, instruction);
    else if (opcode == LLVMSelect && !is_vector(operand_type(instruction, 0)))
        split_select(splitter, instruction);
    else if (opcode == LLVMFreeze)
        split_freeze(splitter, instruction);
    else if (opcode == LLVMBitCast && LLVMTypeOf(instruction) == operand_type(instruction, 0))
        splitter->result = split_operand(splitter, instruction, 0);
    else
        splitter->rules->split(splitter->rewriter, splitter, instruction);

    if (splitter->result)
        retire(splitter, instruction);
    else
        keep(splitter, instruction);
}

// Depth-first preorder puts a block after its dominators. Unreachable blocks come last.
static value_list order_blocks(LLVMValueRef function)
{
    value_list order = {0};
    value_list pending = {0};
    struct pointer_map seen = {0};
    FOR_EACH_BLOCK (root, function) {
        ARRAY_PUSH(pending, LLVMBasicBlockAsValue(root));
        while (pending.count) {
            LLVMValueRef block = pending.items[--pending.count];
            if (!pointer_map_add(&seen, block))
                continue;
            ARRAY_PUSH(order, block);
            LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(block));
            for (unsigned edge = 0; edge < LLVMGetNumSuccessors(end); edge++)
                ARRAY_PUSH(pending, LLVMBasicBlockAsValue(LLVMGetSuccessor(end, edge)));
        }
    }
    free(pending.items);
    free(seen.entries);
    return order;
}

static bool is_affected(const struct split_rules *rules, LLVMValueRef instruction)
{
    for (unsigned index = 0; index < ir_operand_count(instruction); index++)
        if (rules->is_unwanted(operand_type(instruction, index)))
            return true;
    return rules->is_unwanted(LLVMTypeOf(instruction));
}

static value_list find_affected(const struct split_rules *rules, LLVMValueRef function)
{
    value_list affected = {0};
    value_list blocks = order_blocks(function);
    ARRAY_FOR_EACH (block, blocks)
        FOR_EACH_INSTRUCTION (instruction, LLVMValueAsBasicBlock(*block))
            if (is_affected(rules, instruction))
                ARRAY_PUSH(affected, instruction);
    free(blocks.items);
    return affected;
}

// A parameter that is passed in memory is described by its pointer. When LLVM itself deletes the
// unused cast, it describes the parameter by the integer instead.
static bool may_describe_parameter(const struct splitter *splitter, LLVMValueRef instruction)
{
    return LLVMIsAIntToPtrInst(instruction) && LLVMIsAArgument(LLVMGetOperand(instruction, 0)) &&
           LLVMGetSubprogram(splitter->function);
}

static void split_function(struct splitter *splitter)
{
    value_list affected = find_affected(splitter->rules, splitter->function);
    ARRAY_FOR_EACH (instruction, affected)
        split_instruction(splitter, *instruction);
    ARRAY_FOR_EACH (instruction, splitter->dead)
        if (LLVMIsAPHINode(*instruction))
            fill_phi(splitter, *instruction);
    while (splitter->dead.count) {
        LLVMValueRef instruction = splitter->dead.items[--splitter->dead.count];
        if (!may_describe_parameter(splitter, instruction))
            ir_replace(instruction, instruction);
    }
    free(affected.items);
}

void split_values(struct rewriter *rewriter, const struct split_rules *rules)
{
    FOR_EACH_BODY (function, rewriter) {
        struct splitter splitter = {.rewriter = rewriter, .rules = rules, .function = function};
        split_function(&splitter);
        ARRAY_FOR_EACH (list, splitter.lists)
            free(*list);
        free(splitter.lists.items);
        free(splitter.dead.items);
        free(splitter.parts.entries);
        free(splitter.replaced.entries);
    }
}

static LLVMValueRef to_bits(struct rewriter *rewriter, LLVMValueRef whole, unsigned part)
{
    (void)part;
    return ir_to_bits(rewriter, whole);
}

static LLVMValueRef from_bits(struct rewriter *rewriter, LLVMTypeRef type, LLVMValueRef *parts)
{
    return ir_from_bits(rewriter, *parts, type);
}

static void split_bits(struct rewriter *rewriter, struct splitter *splitter,
                       LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
        split_finish(splitter, resize(rewriter, *split_operand(splitter, instruction, 0),
                                      with_lane_bits(type, ir_lane_bits(type))));
        break;
    case LLVMICmp: {
        LLVMValueRef left = *split_operand(splitter, instruction, 0);
        LLVMValueRef right = *split_operand(splitter, instruction, 1);
        split_finish(splitter, ir_repeat(rewriter, instruction, left, right, NULL));
        break;
    }
    case LLVMLoad:
        if (split_is_unwanted(splitter, type)) {
            restore_operands(splitter, instruction);
            LLVMTypeRef bits = with_lane_bits(type, ir_lane_bits(type));
            split_finish(splitter, ir_load_part(rewriter, instruction, 0, bits));
        }
        break;
    case LLVMStore: LLVMSetOperand(instruction, 0, *split_operand(splitter, instruction, 0)); break;
    default: break;
    }
}

void split_into_bits(struct rewriter *rewriter, bool (*is_unwanted)(LLVMTypeRef type))
{
    const struct split_rules rules = {
        .is_unwanted = is_unwanted,
        .take_apart = to_bits,
        .put_together = from_bits,
        .split = split_bits,
    };
    split_values(rewriter, &rules);
}

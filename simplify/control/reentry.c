// A jump into the middle of a function would bypass the definitions of the values that are used
// after it, which LLVM forbids. So each such value is demoted: stored to a stack slot where it is
// defined, and loaded where it is used. The pass that adds the jump can then fill the slots in its
// own way.
#include "simplify/control/reentry.h"
#include "base/pointer_map.h"

bool ir_is_static_alloca(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(LLVMGetOperand(value, 0)) &&
           !LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(value));
}

LLVMBasicBlockRef ir_begin_block(struct rewriter *rewriter, const char *name)
{
    LLVMBasicBlockRef block =
        LLVMAppendBasicBlockInContext(rewriter->context, ir_current_function(rewriter), name);
    LLVMPositionBuilderAtEnd(rewriter->builder, block);
    return block;
}

LLVMBasicBlockRef ir_open_prologue(struct rewriter *rewriter, LLVMValueRef function)
{
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMSetCurrentDebugLocation2(rewriter->builder, NULL);
    LLVMPositionBuilderAtEnd(rewriter->builder,
                             LLVMInsertBasicBlockInContext(rewriter->context, body, "prologue"));
    FOR_EACH_INSTRUCTION (instruction, body) {
        if (!LLVMIsAAllocaInst(instruction) || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
            continue;
        ir_move_to_builder(rewriter->builder, instruction);
    }
    return body;
}

struct liveness {
    struct rewriter *rewriter;
    struct pointer_map reentries; // by their `after` block
    struct pointer_map last_live; // for each block, the last value that was found live at its start
    value_list pending;           // blocks
};

struct operand {
    LLVMValueRef user;
    unsigned index;
};
typedef ARRAY(struct operand) operand_list;

static operand_list uses_of(LLVMValueRef value)
{
    operand_list uses = {0};
    FOR_EACH_USE (use, value) {
        struct operand operand = {.user = LLVMGetUser(use)};
        while (LLVMGetOperandUse(operand.user, operand.index) != use)
            operand.index++;
        ARRAY_PUSH(uses, operand);
    }
    return uses;
}

static void demote(struct rewriter *rewriter, LLVMValueRef value, const operand_list *uses,
                   LLVMValueRef slot)
{
    ARRAY_FOR_EACH (use, *uses) {
        ir_position_for_operand(rewriter, use->user, use->index);
        ir_set_operand(use->user, use->index,
                       LLVMBuildLoad2(rewriter->builder, LLVMTypeOf(value), slot, ""));
    }
    LLVMValueRef next = LLVMGetNextInstruction(LLVMIsAArgument(value) ? slot : value);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(rewriter->builder, next);
    LLVMBuildStore(rewriter->builder, value, slot);
}

static void mark_live(struct liveness *liveness, LLVMValueRef value, LLVMBasicBlockRef block)
{
    LLVMValueRef key = LLVMBasicBlockAsValue(block);
    if ((LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block) ||
        pointer_map_get(&liveness->last_live, key) == value)
        return;
    pointer_map_set(&liveness->last_live, key, value);
    ARRAY_PUSH(liveness->pending, key);
}

// A value is live on every path that leads back from a use to its definition.
static void demote_if_live(struct liveness *liveness, LLVMValueRef value)
{
    operand_list uses = uses_of(value);
    ARRAY_FOR_EACH (use, uses)
        mark_live(liveness, value,
                  LLVMIsAPHINode(use->user) ? LLVMGetIncomingBlock(use->user, use->index)
                                            : LLVMGetInstructionParent(use->user));
    LLVMValueRef slot = NULL;
    while (liveness->pending.count) {
        LLVMValueRef block = liveness->pending.items[--liveness->pending.count];
        FOR_EACH_USE (edge, block)
            if (LLVMIsAInstruction(LLVMGetUser(edge)))
                mark_live(liveness, value, LLVMGetInstructionParent(LLVMGetUser(edge)));
        struct reentry *reentry = pointer_map_get(&liveness->reentries, block);
        if (!reentry)
            continue;
        if (!slot)
            slot = ir_stack_slot(liveness->rewriter, LLVMTypeOf(value), 1);
        ARRAY_PUSH(reentry->slots, slot);
    }
    if (slot)
        demote(liveness->rewriter, value, &uses, slot);
    free(uses.items);
}

static value_list list_values(LLVMValueRef function)
{
    value_list values = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        ARRAY_PUSH(values, LLVMGetParam(function, i));
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMGetFirstUse(instruction) && !ir_is_static_alloca(instruction))
                ARRAY_PUSH(values, instruction);
    return values;
}

reentry_list ir_prepare_reentries(struct rewriter *rewriter, LLVMValueRef function,
                                  const value_list *calls)
{
    reentry_list reentries = {0};
    ARRAY_FOR_EACH (call, *calls) {
        LLVMValueRef next = LLVMGetNextInstruction(*call);
        ir_split_before(rewriter, next);
        LLVMBuildBr(rewriter->builder, LLVMGetInstructionParent(next));
    }
    ARRAY_FOR_EACH (call, *calls) {
        LLVMBasicBlockRef after = LLVMGetSuccessor(LLVMGetNextInstruction(*call), 0);
        ARRAY_PUSH(reentries, (struct reentry){.call = *call, .after = after});
    }
    struct liveness liveness = {.rewriter = rewriter};
    ARRAY_FOR_EACH (reentry, reentries)
        pointer_map_set(&liveness.reentries, LLVMBasicBlockAsValue(reentry->after), reentry);
    value_list values = list_values(function);
    ARRAY_FOR_EACH (value, values)
        demote_if_live(&liveness, *value);
    free(values.items);
    free(liveness.pending.items);
    free(liveness.last_live.entries);
    free(liveness.reentries.entries);
    return reentries;
}

LLVMValueRef ir_result_slot(const struct reentry *reentry)
{
    LLVMValueRef next = LLVMGetNextInstruction(reentry->call);
    return LLVMIsAStoreInst(next) ? LLVMGetOperand(next, 1) : NULL;
}

void ir_free_reentries(reentry_list *reentries)
{
    ARRAY_FOR_EACH (reentry, *reentries)
        free(reentry->slots.items);
    free(reentries->items);
}

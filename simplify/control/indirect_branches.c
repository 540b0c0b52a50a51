// The address of a label becomes a small number, and a computed goto a switch on it.
#include "base/pointer_map.h"
#include "simplify/control/control.h"

struct labels {
    struct pointer_map numbers; // of blocks, as constants
    int64_t count;
};

// Numbers start at 1, so that no label is null.
static LLVMValueRef new_number(struct rewriter *rewriter, struct labels *labels)
{
    return ir_integer(rewriter->i32, ++labels->count);
}

static void number_block(struct rewriter *rewriter, struct labels *labels, LLVMValueRef block)
{
    FOR_EACH_USE (use, block) {
        LLVMValueRef address = LLVMGetUser(use);
        if (!LLVMIsABlockAddress(address) || !LLVMGetFirstUse(address))
            continue;
        LLVMValueRef number = new_number(rewriter, labels);
        pointer_map_set(&labels->numbers, block, number);
        LLVMReplaceAllUsesWith(address, LLVMConstIntToPtr(number, LLVMTypeOf(address)));
    }
}

static void expand_branch(struct rewriter *rewriter, struct labels *labels, LLVMValueRef branch)
{
    LLVMPositionBuilderBefore(rewriter->builder, branch);
    LLVMBasicBlockRef nowhere =
        LLVMAppendBasicBlockInContext(rewriter->context, ir_current_function(rewriter), "no_label");
    unsigned count = LLVMGetNumSuccessors(branch);
    LLVMValueRef dispatch = LLVMBuildSwitch(
        rewriter->builder, ir_to_bits(rewriter, LLVMGetOperand(branch, 0)), nowhere, count);
    // Every edge stays, so that the phis do. One that cannot be taken gets a number of its own.
    struct pointer_map seen = {0};
    for (unsigned edge = 0; edge < count; edge++) {
        LLVMBasicBlockRef target = LLVMGetSuccessor(branch, edge);
        LLVMValueRef block = LLVMBasicBlockAsValue(target);
        LLVMValueRef number = pointer_map_get(&labels->numbers, block);
        bool is_first_edge = pointer_map_add(&seen, block);
        if (!number || !is_first_edge)
            number = new_number(rewriter, labels);
        LLVMAddCase(dispatch, number, target);
    }
    free(seen.entries);
    ir_replace(branch, dispatch);
    LLVMPositionBuilderAtEnd(rewriter->builder, nowhere);
    LLVMBuildUnreachable(rewriter->builder);
}

void expand_indirect_br(struct rewriter *rewriter)
{
    FOR_EACH_FUNCTION (function, rewriter->module) {
        struct labels labels = {0};
        FOR_EACH_BLOCK (block, function)
            number_block(rewriter, &labels, LLVMBasicBlockAsValue(block));
        FOR_EACH_BLOCK (block, function)
            if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block)))
                expand_branch(rewriter, &labels, LLVMGetBasicBlockTerminator(block));
        free(labels.numbers.entries);
    }
}

// A pexe has no computed goto, so an interpreter dispatches with a switch. LLVM's code for a switch
// does two things on every round that a computed goto would not:
//
// - It tests the range of the value. But an opcode is mostly a byte, or a few bits of a word.
//   Given a case for each of its values, the switch needs no test.
// - It copies values for the phis of all its targets, since it cannot split an edge that leaves a
//   table. Given a block of its own on such an edge, only that case pays.
#include "translator/llvm/dispatch.h"

#include "pexe/llvm/core.h"
#include "translator/llvm/edges.h"
#include "translator/llvm/integers.h"

enum {
    FEWEST_CASES = 12,
    MOST_VALUES = 256,
};

static void separate_phis(LLVMBuilderRef builder, LLVMValueRef choice)
{
    LLVMBasicBlockRef source = LLVMGetInstructionParent(choice);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(choice));
    for (unsigned edge = 0; edge < LLVMGetNumSuccessors(choice); edge++) {
        LLVMBasicBlockRef target = LLVMGetSuccessor(choice, edge);
        if (!LLVMIsAPHINode(LLVMGetFirstInstruction(target)))
            continue;
        LLVMBasicBlockRef landing = LLVMInsertBasicBlockInContext(context, target, "");
        LLVMPositionBuilderAtEnd(builder, landing);
        LLVMBuildBr(builder, target);
        redirect(source, target, landing);
        follow_edges(builder, source, target);
    }
}

// The default must have no phi.
static void add_missing_cases(LLVMBuilderRef builder, LLVMValueRef choice)
{
    LLVMValueRef value = LLVMGetOperand(choice, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetIntTypeWidth(type) > 32 || upper_bound(value) >= MOST_VALUES)
        return;
    uint64_t largest = upper_bound(value);
    bool has_case[MOST_VALUES] = {0};
    for (unsigned edge = 1; edge < LLVMGetNumSuccessors(choice); edge++) {
        uint64_t label = LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(choice, edge));
        if (label <= largest)
            has_case[label] = true;
    }
    LLVMBasicBlockRef fallback = LLVMGetSwitchDefaultDest(choice);
    for (uint64_t label = 0; label <= largest; label++)
        if (!has_case[label])
            LLVMAddCase(choice, LLVMConstInt(type, label, false), fallback);

    LLVMBasicBlockRef nowhere =
        LLVMInsertBasicBlockInContext(LLVMGetTypeContext(type), fallback, "");
    LLVMPositionBuilderAtEnd(builder, nowhere);
    LLVMBuildUnreachable(builder);
    LLVMSetSuccessor(choice, 0, nowhere);
}

void streamline_switches(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
            // A larger one is no interpreter's, and these steps would take quadratic time.
            if (!LLVMIsASwitchInst(end) || LLVMGetNumSuccessors(end) <= FEWEST_CASES ||
                LLVMGetNumSuccessors(end) > 2 * MOST_VALUES)
                continue;
            separate_phis(builder, end);
            add_missing_cases(builder, end);
        }
    }
    LLVMDisposeBuilder(builder);
}

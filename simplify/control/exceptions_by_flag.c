// LowerEmExceptions: a throw sets the flag and returns, and so does every caller that finds it set,
// up to an invoke. It costs one test after each call that can throw.
#include "simplify/control/control.h"
#include "simplify/control/exceptions.h"

static void finish_raise(struct exceptions *exceptions)
{
    return_nothing(exceptions->rewriter);
}

static LLVMValueRef build_invoke(struct exceptions *exceptions, LLVMValueRef invoke,
                                 LLVMValueRef *operands)
{
    LLVMValueRef call = call_like(exceptions->rewriter, invoke, operands);
    withdraw_promises(call);
    return call;
}

static void test_after_calls(struct exceptions *exceptions, LLVMValueRef function,
                             const value_list *calls)
{
    struct rewriter *rewriter = exceptions->rewriter;
    if (pointer_map_has(&exceptions->throwers, function))
        withdraw_promises(function);
    LLVMBasicBlockRef unwind = NULL;
    ARRAY_FOR_EACH (call, *calls) {
        if (!call_can_throw(exceptions, *call))
            continue;
        withdraw_promises(*call);
        LLVMValueRef next = LLVMGetNextInstruction(*call);
        if (LLVMIsAReturnInst(next))
            continue;
        // A return will now follow a throw, whose frame must stay for a backtrace to show its line.
        if (LLVMIsAUnreachableInst(next))
            LLVMSetTailCallKind(*call, LLVMTailCallKindNoTail);
        if (!unwind) {
            unwind = LLVMAppendBasicBlockInContext(rewriter->context, function, "unwind");
            LLVMPositionBuilderAtEnd(rewriter->builder, unwind);
            return_nothing(rewriter);
        }
        ir_split_before(rewriter, next);
        branch_on_flag(exceptions, unwind, LLVMGetInstructionParent(next));
    }
}

void lower_em_exceptions(struct rewriter *rewriter)
{
    static const struct exception_scheme scheme = {finish_raise, build_invoke, test_after_calls};
    lower_exceptions(rewriter, &scheme);
}

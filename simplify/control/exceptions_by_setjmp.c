// PNaClSjLjEH: a throw is a longjmp to the nearest invoke. Each invoke that can throw becomes a
// helper function that calls setjmp, so that the function around it does not return twice.
#include "simplify/control/control.h"
#include "simplify/control/exceptions.h"
#include "simplify/ir/attributes.h"

enum {
    JUMP_BUFFER_SIZE = 1024,
    JUMP_BUFFER_ALIGNMENT = 8
};

// The jump buffer of the nearest invoke.
static LLVMValueRef stack_variable(struct rewriter *rewriter)
{
    static const char name[] = "__pnacl_eh_stack";
    LLVMValueRef variable = LLVMGetNamedGlobal(rewriter->module, name);
    return variable ? variable : add_thread_local(rewriter, rewriter->pointer, name);
}

static LLVMValueRef load_stack(struct rewriter *rewriter)
{
    return LLVMBuildLoad2(rewriter->builder, rewriter->pointer, stack_variable(rewriter), "");
}

static void store_stack(struct rewriter *rewriter, LLVMValueRef buffer)
{
    LLVMBuildStore(rewriter->builder, buffer, stack_variable(rewriter));
}

static void finish_raise(struct exceptions *exceptions)
{
    struct rewriter *rewriter = exceptions->rewriter;
    IR_CALL(rewriter, "llvm.nacl.longjmp", rewriter->void_type, load_stack(rewriter),
            ir_integer(rewriter->i32, 1));
    LLVMBuildUnreachable(rewriter->builder);
}

// Starts in the helper's first block. Its parameters are the invoke's operands.
static void define_helper(struct rewriter *rewriter, LLVMValueRef helper, LLVMValueRef invoke)
{
    LLVMBuilderRef builder = rewriter->builder;
    LLVMBasicBlockRef attempt = LLVMAppendBasicBlockInContext(rewriter->context, helper, "attempt");
    LLVMBasicBlockRef thrown = LLVMAppendBasicBlockInContext(rewriter->context, helper, "thrown");

    LLVMValueRef buffer =
        LLVMBuildAlloca(builder, LLVMArrayType2(rewriter->i8, JUMP_BUFFER_SIZE), "buffer");
    LLVMSetAlignment(buffer, JUMP_BUFFER_ALIGNMENT);
    LLVMValueRef outer = load_stack(rewriter);
    store_stack(rewriter, buffer);
    LLVMValueRef jumped = IR_CALL(rewriter, "llvm.nacl.setjmp", rewriter->i32, buffer);
    ir_add_attribute(jumped, FUNCTION_ATTRIBUTES, "returns_twice", 0);
    LLVMBuildCondBr(builder, compare_constant(rewriter, LLVMIntNE, jumped, 0), thrown, attempt);

    LLVMPositionBuilderAtEnd(builder, attempt);
    AUTO_FREE LLVMValueRef *operands = allocate(LLVMCountParams(helper), sizeof *operands);
    LLVMGetParams(helper, operands);
    LLVMValueRef result = call_like(rewriter, invoke, operands);
    store_stack(rewriter, outer);
    if (LLVMTypeOf(result) == rewriter->void_type)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, result);

    LLVMPositionBuilderAtEnd(builder, thrown);
    store_stack(rewriter, outer);
    return_nothing(rewriter);
}

static LLVMValueRef build_invoke(struct exceptions *exceptions, LLVMValueRef invoke,
                                 LLVMValueRef *operands)
{
    struct rewriter *rewriter = exceptions->rewriter;
    unsigned count = LLVMGetNumArgOperands(invoke) + 1;
    AUTO_FREE LLVMTypeRef *types = allocate(count, sizeof *types);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(operands[i]);
    LLVMValueRef helper = ir_begin_function(rewriter, "invoke", LLVMTypeOf(invoke), types, count);
    ir_add_attribute(helper, FUNCTION_ATTRIBUTES, "noinline", 0);
    define_helper(rewriter, helper, invoke);
    LLVMPositionBuilderBefore(rewriter->builder, invoke);
    return LLVMBuildCall2(rewriter->builder, LLVMGlobalGetValueType(helper), helper, operands,
                          count, "");
}

// The program's own longjmp can leave invokes behind too.
static void restore_stack_after_setjmp(struct exceptions *exceptions, LLVMValueRef function,
                                       const value_list *calls)
{
    (void)function;
    struct rewriter *rewriter = exceptions->rewriter;
    ARRAY_FOR_EACH (call, *calls) {
        if (!ir_attribute(*call, FUNCTION_ATTRIBUTES, "returns_twice"))
            continue;
        LLVMPositionBuilderBefore(rewriter->builder, *call);
        LLVMValueRef stack = load_stack(rewriter);
        LLVMPositionBuilderBefore(rewriter->builder, LLVMGetNextInstruction(*call));
        store_stack(rewriter, stack);
    }
}

void pnacl_sjlj_eh(struct rewriter *rewriter)
{
    static const struct exception_scheme scheme = {finish_raise, build_invoke,
                                                   restore_stack_after_setjmp};
    lower_exceptions(rewriter, &scheme);
}

// Checks, and the one block for each kind of trap that they branch to.
#include "translator/llvm/lower/lowering.h"

#include <string.h>

// Two traps that came to share a call would lose their places. FastISel forgets the attribute, but
// LLVM never merges blocks that end in assembly.
static void keep_apart(const struct emitter *emit, LLVMValueRef call)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("nomerge", strlen("nomerge"));
    LLVMAddCallSiteAttribute(call, WHOLE_FUNCTION, LLVMCreateEnumAttribute(emit->context, kind, 0));
    if (emit->unit->level != 1)
        return;
    LLVMTypeRef type = LLVMFunctionType(emit->types[PEXE_VOID], NULL, 0, false);
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, "", 0, true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(emit->builder, type, nothing, NULL, 0, "");
}

LLVMBasicBlockRef trap_block(struct lowering *lowering, enum trap_kind kind)
{
    if (!lowering->traps[kind]) {
        struct emitter *emit = lowering->emit;
        LLVMBasicBlockRef current = LLVMGetInsertBlock(lowering->builder);
        lowering->traps[kind] = append_block(emit, lowering->function);
        LLVMPositionBuilderAtEnd(lowering->builder, lowering->traps[kind]);
        LLVMValueRef argument = constant_i32(emit, kind);
        LLVMValueRef call =
            emit_support_call(emit, SUPPORT_TRAP, emit->types[PEXE_VOID], &argument, 1);
        if (emit->describer)
            keep_apart(emit, call);
        LLVMBuildUnreachable(lowering->builder);
        LLVMPositionBuilderAtEnd(lowering->builder, current);
    }
    return lowering->traps[kind];
}

// At -O0 the blocks stay in this order, so the usual path falls through.
LLVMBasicBlockRef insert_block(struct lowering *lowering)
{
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(lowering->emit->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(lowering->builder, block);
    return block;
}

// Gives the next instruction a block of its own. When FastISel, LLVM's instruction selector at -O0
// and -O1, meets one that it does not know, it leaves all that comes before it in the block to the
// slow selector, and translation takes longer.
void isolate_slow_instruction(struct lowering *lowering)
{
    if (lowering->emit->unit->level > 1)
        return;
    LLVMBasicBlockRef next = insert_block(lowering);
    LLVMBuildBr(lowering->builder, next);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}

void trap_if(struct lowering *lowering, LLVMValueRef condition, enum trap_kind kind)
{
    if (LLVMIsNull(condition))
        return;
    LLVMTypeRef type = LLVMTypeOf(condition);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        condition = emit_operation(lowering->emit, "llvm.vector.reduce.or", &condition, 1);
    LLVMBasicBlockRef trap = trap_block(lowering, kind), next = insert_block(lowering);
    emit_branch(lowering->emit, condition, trap, next);
    LLVMPositionBuilderAtEnd(lowering->builder, next);
}

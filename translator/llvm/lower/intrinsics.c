// The ABI's intrinsics. Operand 0 of a call is the callee, so arguments count from 1.
#include "translator/llvm/lower/lowering.h"

static LLVMValueRef lower_unary(struct lowering *lowering, const struct pexe_instruction *call,
                                const char *name)
{
    LLVMValueRef value = use_operand(lowering, call, 1);
    return emit_operation(lowering->emit, name, &value, 1);
}

// Zero has as many zeros as bits, whatever the pexe says about it.
static LLVMValueRef lower_count_zeros(struct lowering *lowering,
                                      const struct pexe_instruction *call, const char *name)
{
    LLVMValueRef arguments[] = {use_operand(lowering, call, 1),
                                LLVMConstNull(lowering->emit->types[PEXE_I1])};
    return emit_operation(lowering->emit, name, arguments, 2);
}

static void lower_longjmp(struct lowering *lowering, const struct pexe_instruction *call)
{
    LLVMValueRef arguments[] = {use_operand(lowering, call, 1), use_operand(lowering, call, 2)};
    emit_support_call(lowering->emit, SUPPORT_LONGJMP, lowering->emit->types[PEXE_VOID], arguments,
                      2);
}

LLVMValueRef lower_intrinsic(struct lowering *lowering, const struct pexe_instruction *call,
                             enum pexe_intrinsic intrinsic)
{
    struct emitter *emit = lowering->emit;
    LLVMValueRef yes = LLVMConstAllOnes(emit->types[PEXE_I1]);
    switch (intrinsic) {
    case PEXE_MEMCPY:
    case PEXE_MEMMOVE: lower_memory_move(lowering, call); return NULL;
    case PEXE_MEMSET: lower_memory_set(lowering, call); return NULL;
    case PEXE_BSWAP: return lower_unary(lowering, call, "llvm.bswap");
    case PEXE_CTPOP: return lower_unary(lowering, call, "llvm.ctpop");
    case PEXE_CTLZ: return lower_count_zeros(lowering, call, "llvm.ctlz");
    case PEXE_CTTZ: return lower_count_zeros(lowering, call, "llvm.cttz");
    case PEXE_SQRT: return lower_unary(lowering, call, "llvm.sqrt");
    case PEXE_FABS: return lower_unary(lowering, call, "llvm.fabs");
    case PEXE_STACKSAVE: return emit_stack_pointer(emit);
    case PEXE_STACKRESTORE:
        lower_stack_restore(lowering, use_operand(lowering, call, 1));
        return NULL;
    case PEXE_TRAP: trap_if(lowering, yes, TRAP_ABORT); return NULL;
    case PEXE_READ_TP:
        return LLVMBuildLoad2(lowering->builder, emit->i32, THREAD_FIELD(emit, thread_pointer), "");
    case PEXE_SETJMP: return lower_setjmp(lowering, call);
    case PEXE_LONGJMP: lower_longjmp(lowering, call); return NULL;
    case PEXE_ATOMIC_IS_LOCK_FREE: return yes;
    default: return lower_atomic(lowering, call, intrinsic);
    }
}

// The atomic intrinsics and the fences.
#include "translator/llvm/lower/lowering.h"

#include <string.h>

static const LLVMAtomicOrdering orderings[] = {
    [PEXE_ACQUIRE] = LLVMAtomicOrderingAcquire,
    [PEXE_RELEASE] = LLVMAtomicOrderingRelease,
    [PEXE_ACQUIRE_RELEASE] = LLVMAtomicOrderingAcquireRelease,
    [PEXE_SEQUENTIAL] = LLVMAtomicOrderingSequentiallyConsistent,
};

static const LLVMAtomicRMWBinOp operations[] = {
    [PEXE_ATOMIC_ADD] = LLVMAtomicRMWBinOpAdd, [PEXE_ATOMIC_SUB] = LLVMAtomicRMWBinOpSub,
    [PEXE_ATOMIC_OR] = LLVMAtomicRMWBinOpOr,   [PEXE_ATOMIC_AND] = LLVMAtomicRMWBinOpAnd,
    [PEXE_ATOMIC_XOR] = LLVMAtomicRMWBinOpXor, [PEXE_ATOMIC_EXCHANGE] = LLVMAtomicRMWBinOpXchg,
};

// The verifier has seen that it is a constant in range.
static uint64_t constant_operand(const struct lowering *lowering,
                                 const struct pexe_instruction *call, uint32_t index)
{
    return pexe_literal_bits(&lowering->body, pexe_operand(&lowering->body, call, index));
}

static LLVMAtomicOrdering ordering_at(const struct lowering *lowering,
                                      const struct pexe_instruction *call, uint32_t index)
{
    return orderings[constant_operand(lowering, call, index)];
}

// aligned_address has proved it. The builder would give an i64 only four bytes on x86-32, and LLVM
// would then call a library.
static void claim_alignment(LLVMValueRef access, enum pexe_type type)
{
    LLVMSetAlignment(access, pexe_types[type].element_bits / 8);
}

static LLVMValueRef aligned_address(struct lowering *lowering, const struct pexe_instruction *call,
                                    uint32_t index, enum pexe_type type)
{
    LLVMValueRef mask = constant_i32(lowering->emit, pexe_types[type].element_bits / 8 - 1);
    if (!LLVMIsNull(mask)) {
        LLVMValueRef low_bits =
            LLVMBuildAnd(lowering->builder, use_operand(lowering, call, index), mask, "");
        trap_if(lowering, LLVMBuildIsNotNull(lowering->builder, low_bits, ""),
                TRAP_MISALIGNED_ATOMIC);
    }
    return lower_address(lowering, pexe_operand(&lowering->body, call, index));
}

static LLVMValueRef lower_atomic_load(struct lowering *lowering,
                                      const struct pexe_instruction *call)
{
    LLVMValueRef address = aligned_address(lowering, call, 1, call->type);
    LLVMValueRef load =
        LLVMBuildLoad2(lowering->builder, lowering->emit->types[call->type], address, "");
    LLVMSetOrdering(load, ordering_at(lowering, call, 2));
    claim_alignment(load, call->type);
    return load;
}

static LLVMValueRef lower_atomic_store(struct lowering *lowering,
                                       const struct pexe_instruction *call)
{
    enum pexe_type type = pexe_operand_type(&lowering->body, call, 1);
    LLVMValueRef address = aligned_address(lowering, call, 2, type);
    LLVMValueRef store = LLVMBuildStore(lowering->builder, use_operand(lowering, call, 1), address);
    LLVMSetOrdering(store, ordering_at(lowering, call, 3));
    claim_alignment(store, type);
    return store;
}

static LLVMValueRef lower_read_modify_write(struct lowering *lowering,
                                            const struct pexe_instruction *call)
{
    LLVMValueRef address = aligned_address(lowering, call, 2, call->type);
    return LLVMBuildAtomicRMW(lowering->builder, operations[constant_operand(lowering, call, 1)],
                              address, use_operand(lowering, call, 3),
                              ordering_at(lowering, call, 4), false);
}

static LLVMValueRef lower_compare_exchange(struct lowering *lowering,
                                           const struct pexe_instruction *call)
{
    LLVMValueRef address = aligned_address(lowering, call, 1, call->type);
    LLVMValueRef expected = use_operand(lowering, call, 2),
                 desired = use_operand(lowering, call, 3);
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(lowering->builder, address, expected, desired,
                                                  ordering_at(lowering, call, 4),
                                                  ordering_at(lowering, call, 5), false);
    return LLVMBuildExtractValue(lowering->builder, outcome, 0, "");
}

// As assembly that clobbers memory, it stops plain accesses too, and it is the very instruction
// that we promise whatever LLVM would choose for a fence.
static LLVMValueRef lower_full_fence(struct lowering *lowering)
{
    static const char clobber[] = "~{memory}";
    const char *text = lowering->emit->target->full_fence;
    LLVMTypeRef type = LLVMFunctionType(lowering->emit->types[PEXE_VOID], NULL, 0, false);
    LLVMValueRef fence = LLVMGetInlineAsm(type, text, strlen(text), clobber, sizeof clobber - 1,
                                          true, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(lowering->builder, type, fence, NULL, 0, "");
}

LLVMValueRef lower_atomic(struct lowering *lowering, const struct pexe_instruction *call,
                          enum pexe_intrinsic intrinsic)
{
    switch (intrinsic) {
    case PEXE_ATOMIC_LOAD: return lower_atomic_load(lowering, call);
    case PEXE_ATOMIC_STORE: return lower_atomic_store(lowering, call);
    case PEXE_ATOMIC_RMW: return lower_read_modify_write(lowering, call);
    case PEXE_ATOMIC_CMPXCHG: return lower_compare_exchange(lowering, call);
    case PEXE_ATOMIC_FENCE:
        return LLVMBuildFence(lowering->builder, ordering_at(lowering, call, 1), false, "");
    default: return lower_full_fence(lowering);
    }
}

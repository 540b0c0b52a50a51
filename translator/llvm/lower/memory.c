// Guest addresses, and the plain accesses to them. No access claims to be aligned.
#include "translator/llvm/lower/lowering.h"

// Finds the constant in `base + constant`.
static bool split_sum(const struct lowering *lowering, uint32_t id, uint32_t *base, int64_t *offset)
{
    const struct pexe_instruction *sum = pexe_definition(&lowering->body, id);
    if (!pexe_is_binary(sum, PEXE_ADD) ||
        !pexe_is_literal(&lowering->body, pexe_operand(&lowering->body, sum, 1)))
        return false;
    *base = pexe_operand(&lowering->body, sum, 0);
    *offset = (int32_t)pexe_literal_bits(&lowering->body, pexe_operand(&lowering->body, sum, 1));
    // Code that resumes at a point restores the sum, but not what it was made from.
    return !lowering->values[id - lowering->body.first_value_id].home;
}

static LLVMValueRef widen_address(struct lowering *lowering, LLVMValueRef address)
{
    const struct emitter *emit = lowering->emit;
    if (emit->target->address_mask)
        return LLVMBuildAnd(lowering->builder, address,
                            constant_i32(emit, emit->target->address_mask), "");
    return LLVMBuildZExt(lowering->builder, address, emit->address, "");
}

static LLVMValueRef point_at(struct lowering *lowering, LLVMValueRef wide_address)
{
    const struct emitter *emit = lowering->emit;
    if (emit->unit->level == 0)
        return LLVMBuildIntToPtr(lowering->builder, wide_address, emit->pointer, "");
    return LLVMBuildGEP2(lowering->builder, emit->i8, emit->guest_memory, &wide_address, 1, "");
}

LLVMValueRef lower_address(struct lowering *lowering, uint32_t id)
{
    enum {
        DEPTH_LIMIT = 8
    };
    int64_t total = 0, offset;
    uint32_t base;
    for (int depth = 0; depth < DEPTH_LIMIT && split_sum(lowering, id, &base, &offset) &&
                        is_foldable_offset(lowering->emit->target, total + offset);
         depth++) {
        id = base;
        total += offset;
    }
    return emit_offset(lowering->emit,
                       point_at(lowering, widen_address(lowering, use_value(lowering, id))), total);
}

static LLVMValueRef locate(struct lowering *lowering, const struct pexe_instruction *access)
{
    uint32_t id = pexe_operand(&lowering->body, access, 0);
    if (guest_frame_alloca(&lowering->guest_frame, &lowering->body, id).kind == ALLOCA_VARIABLE)
        return lowering->values[id - lowering->body.first_value_id].home;
    return lower_address(lowering, id);
}

LLVMValueRef lower_load(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    LLVMValueRef load = LLVMBuildLoad2(lowering->builder, lowering->emit->types[instruction->type],
                                       locate(lowering, instruction), "");
    LLVMSetAlignment(load, 1);
    return load;
}

void lower_store(struct lowering *lowering, const struct pexe_instruction *instruction)
{
    LLVMValueRef value = use_operand(lowering, instruction, 1);
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, value, locate(lowering, instruction)), 1);
}

// On a 64-bit target no range can get past the guard above guest memory, so it needs no check.
static LLVMValueRef lower_range(struct lowering *lowering, uint32_t id, LLVMValueRef length)
{
    const struct emitter *emit = lowering->emit;
    if (!emit->target->address_mask)
        return lower_address(lowering, id);
    LLVMValueRef start = widen_address(lowering, use_value(lowering, id));
    LLVMValueRef room = LLVMBuildSub(lowering->builder,
                                     constant_i32(emit, emit->target->address_mask + 1), start, "");
    trap_if(lowering, LLVMBuildICmp(lowering->builder, LLVMIntUGT, length, room, ""),
            TRAP_MEMORY_ACCESS);
    return point_at(lowering, start);
}

static LLVMValueRef lower_length(struct lowering *lowering, const struct pexe_instruction *call)
{
    return LLVMBuildZExtOrBitCast(lowering->builder, use_operand(lowering, call, 3),
                                  lowering->emit->address, "");
}

void lower_memory_move(struct lowering *lowering, const struct pexe_instruction *call)
{
    LLVMValueRef length = lower_length(lowering, call);
    LLVMValueRef destination =
        lower_range(lowering, pexe_operand(&lowering->body, call, 1), length);
    LLVMValueRef source = lower_range(lowering, pexe_operand(&lowering->body, call, 2), length);
    if (lowering->emit->unit->level > 0)
        LLVMBuildMemMove(lowering->builder, destination, 1, source, 1, length);
    else // a plain call is quicker to compile
        emit_support_call(lowering->emit, SUPPORT_MEMMOVE, lowering->emit->pointer,
                          (LLVMValueRef[]){destination, source, length}, 3);
}

void lower_memory_set(struct lowering *lowering, const struct pexe_instruction *call)
{
    LLVMValueRef length = lower_length(lowering, call);
    LLVMValueRef destination =
        lower_range(lowering, pexe_operand(&lowering->body, call, 1), length);
    LLVMBuildMemSet(lowering->builder, destination, use_operand(lowering, call, 2), length, 1);
}

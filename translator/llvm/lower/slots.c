// Values in a union guest_slot, where code of another type or tier can find them.
#include "translator/llvm/lower/lowering.h"

LLVMValueRef emit_slots(const struct emitter *emit, size_t count)
{
    LLVMValueRef slots = LLVMBuildAlloca(
        emit->builder, LLVMArrayType2(emit->i8, count * sizeof(union guest_slot)), "");
    LLVMSetAlignment(slots, _Alignof(union guest_slot));
    return slots;
}

LLVMValueRef emit_slot_address(const struct emitter *emit, LLVMValueRef slots, size_t index)
{
    return emit_offset(emit, slots, (int64_t)(index * sizeof(union guest_slot)));
}

void emit_slot_clear(const struct emitter *emit, LLVMValueRef slot)
{
    for (size_t offset = 0; offset < sizeof(union guest_slot); offset += sizeof(uint64_t))
        LLVMBuildStore(emit->builder, LLVMConstNull(emit->i64),
                       emit_offset(emit, slot, (int64_t)offset));
}

// Booleans are widened, because LLVM leaves the rest of a byte undefined when it stores fewer bits.
void emit_slot_store(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type,
                     LLVMValueRef value)
{
    if (pexe_is_boolean(type)) {
        value = LLVMBuildBitCast(emit->builder, value,
                                 LLVMIntTypeInContext(emit->context, pexe_bits_of(type)), "");
        value = LLVMBuildZExt(emit->builder, value, emit->i32, "");
    }
    LLVMBuildStore(emit->builder, value, slot);
}

LLVMValueRef emit_slot_load(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type)
{
    if (type == PEXE_VOID)
        return NULL;
    if (!pexe_is_boolean(type))
        return LLVMBuildLoad2(emit->builder, emit->types[type], slot, "");
    LLVMValueRef word = LLVMBuildLoad2(emit->builder, emit->i32, slot, "");
    LLVMValueRef bits = LLVMBuildTrunc(emit->builder, word,
                                       LLVMIntTypeInContext(emit->context, pexe_bits_of(type)), "");
    return LLVMBuildBitCast(emit->builder, bits, emit->types[type], "");
}

void emit_return_slot(const struct emitter *emit, LLVMValueRef slot, enum pexe_type type)
{
    emit_guest_return(emit, type, emit_slot_load(emit, slot, type));
}

// From a pexe's value ids to LLVM values.
#include "translator/llvm/lower/lowering.h"

// A float is made from its bits, which keeps a signalling NaN as it is.
static LLVMValueRef lower_constant(const struct emitter *emit, const struct pexe_value *value)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(emit->context, pexe_types[value->type].element_bits);
    return LLVMConstBitCast(LLVMConstInt(integer, value->bits, false), emit->types[value->type]);
}

// For a variable, the type of what it holds.
enum pexe_type held_type(const struct lowering *lowering, uint32_t index)
{
    const struct pexe_body *body = &lowering->body;
    struct frame_alloca alloca =
        guest_frame_alloca(&lowering->guest_frame, body, body->first_value_id + index);
    return alloca.kind == ALLOCA_VARIABLE ? alloca.type : body->values.items[index].type;
}

LLVMValueRef use_value(struct lowering *lowering, uint32_t id)
{
    const struct emitter *emit = lowering->emit;
    const struct pexe_value *value = pexe_local_value(&lowering->body, id);
    if (!value)
        return constant_i32(emit, program_address(emit->program, id));
    if (value->kind == PEXE_UNDEF)
        return LLVMConstNull(emit->types[value->type]);
    if (value->kind == PEXE_CONSTANT)
        return lower_constant(emit, value);
    uint32_t index = id - lowering->body.first_value_id;
    LLVMValueRef home = lowering->values[index].home;
    if (!home)
        return lowering->values[index].value;
    return LLVMBuildLoad2(lowering->builder, emit->types[held_type(lowering, index)], home, "");
}

LLVMValueRef use_operand(struct lowering *lowering, const struct pexe_instruction *instruction,
                         uint32_t index)
{
    return use_value(lowering, pexe_operand(&lowering->body, instruction, index));
}

void define_value(struct lowering *lowering, uint32_t index, LLVMValueRef value)
{
    LLVMValueRef home = lowering->values[index].home;
    lowering->values[index].value = value;
    if (home)
        LLVMBuildStore(lowering->builder, value, home);
}

// The builder must be in the entry block.
void give_home(struct lowering *lowering, uint32_t index)
{
    struct lowered_value *value = &lowering->values[index];
    if (value->home)
        return;
    LLVMTypeRef type = lowering->emit->types[held_type(lowering, index)];
    value->home = LLVMBuildAlloca(lowering->builder, type, "");
    LLVMBuildStore(lowering->builder, LLVMConstNull(type), value->home);
}

void save_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot)
{
    LLVMValueRef value = use_value(lowering, lowering->body.first_value_id + index);
    emit_slot_store(lowering->emit, slot, held_type(lowering, index), value);
}

void restore_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot)
{
    define_value(lowering, index, emit_slot_load(lowering->emit, slot, held_type(lowering, index)));
}

// From a pexe's value ids to LLVM values.
#include "translator/llvm/lower/lowering.h"

const struct pexe_value *local_value(const struct lowering *lowering, uint32_t id)
{
    const struct pexe_body *body = &lowering->body;
    return id < body->first_value_id ? NULL : &body->values.items[id - body->first_value_id];
}

const struct pexe_instruction *definition_of(const struct lowering *lowering, uint32_t id)
{
    const struct pexe_value *value = local_value(lowering, id);
    return value && value->kind == PEXE_RESULT
               ? &lowering->body.instructions.items[value->instruction]
               : NULL;
}

uint32_t operand_id(const struct lowering *lowering, const struct pexe_instruction *instruction,
                    uint32_t index)
{
    return lowering->body.operands.items[instruction->first_operand + index];
}

enum pexe_type value_type(const struct lowering *lowering, uint32_t id)
{
    const struct pexe_value *value = local_value(lowering, id);
    return value ? value->type : PEXE_I32;
}

bool is_constant(const struct lowering *lowering, uint32_t id, uint64_t *bits)
{
    const struct pexe_value *value = local_value(lowering, id);
    *bits = value && value->kind == PEXE_CONSTANT ? value->bits : 0;
    return value && (value->kind == PEXE_CONSTANT || value->kind == PEXE_UNDEF);
}

// A float is made from its bits, which keeps a signalling NaN as it is.
static LLVMValueRef lower_constant(const struct emitter *emit, const struct pexe_value *value)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(emit->context, pexe_types[value->type].element_bits);
    return LLVMConstBitCast(LLVMConstInt(integer, value->bits, false), emit->types[value->type]);
}

static enum pexe_type held_pexe_type(const struct lowering *lowering, uint32_t index)
{
    enum pexe_type variable_type = lowering->values[index].variable_type;
    return variable_type != PEXE_VOID ? variable_type : lowering->body.values.items[index].type;
}

LLVMTypeRef held_type(const struct lowering *lowering, uint32_t index)
{
    return lowering->emit->types[held_pexe_type(lowering, index)];
}

// A slot's address is made at each use, where the quick instruction selector folds it.
LLVMValueRef home_of(const struct lowering *lowering, uint32_t index)
{
    const struct lowered_value *value = &lowering->values[index];
    if (lowering->emit->unit->counts_heat && value->slot)
        return emit_slot_address(lowering->emit, lowering->frame, value->slot);
    return value->home;
}

LLVMValueRef use_value(struct lowering *lowering, uint32_t id)
{
    const struct emitter *emit = lowering->emit;
    const struct pexe_value *value = local_value(lowering, id);
    if (!value)
        return constant_i32(emit, program_address(emit->program, id));
    if (value->kind == PEXE_UNDEF)
        return LLVMConstNull(emit->types[value->type]);
    if (value->kind == PEXE_CONSTANT)
        return lower_constant(emit, value);
    uint32_t index = id - lowering->body.first_value_id;
    LLVMValueRef home = home_of(lowering, index);
    return home ? LLVMBuildLoad2(lowering->builder, held_type(lowering, index), home, "")
                : lowering->values[index].value;
}

LLVMValueRef use_operand(struct lowering *lowering, const struct pexe_instruction *instruction,
                         uint32_t index)
{
    return use_value(lowering, operand_id(lowering, instruction, index));
}

void define_value(struct lowering *lowering, uint32_t index, LLVMValueRef value)
{
    LLVMValueRef home = home_of(lowering, index);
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
    value->home = home_of(lowering, index);
    if (!value->home)
        value->home = LLVMBuildAlloca(lowering->builder, held_type(lowering, index), "");
    LLVMBuildStore(lowering->builder, LLVMConstNull(held_type(lowering, index)), value->home);
}

void save_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot)
{
    LLVMValueRef value = use_value(lowering, lowering->body.first_value_id + index);
    emit_slot_store(lowering->emit, slot, held_pexe_type(lowering, index), value);
}

void restore_value(struct lowering *lowering, uint32_t index, LLVMValueRef slot)
{
    define_value(lowering, index,
                 emit_slot_load(lowering->emit, slot, held_pexe_type(lowering, index)));
}

static int compare_with_point(const void *key, const void *element)
{
    uint32_t wanted = *(const uint32_t *)key,
             found = ((const struct flow_point *)element)->instruction;
    return (wanted > found) - (wanted < found);
}

const struct flow_point *find_point(const struct lowering *lowering, uint32_t instruction)
{
    if (lowering->points.count == 0)
        return NULL;
    return bsearch(&instruction, lowering->points.items, lowering->points.count,
                   sizeof(struct flow_point), compare_with_point);
}

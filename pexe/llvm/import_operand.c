// Gives ids to the values that a function uses, as they are first met.
#include "pexe/body.h"
#include "pexe/llvm/importer.h"

static uint32_t add_value(struct pexe_body *body, struct pexe_value value)
{
    ARRAY_PUSH(body->values, value);
    return body->first_value_id + (uint32_t)body->values.count - 1;
}

bool is_copy(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value); // zero for anything else
    if (opcode == LLVMFreeze)
        return true;
    if (opcode != LLVMPtrToInt && opcode != LLVMIntToPtr && opcode != LLVMBitCast)
        return false;
    struct error ignored;
    enum pexe_type from, to;
    return import_type(LLVMTypeOf(LLVMGetOperand(value, 0)), &from, &ignored) &&
           import_type(LLVMTypeOf(value), &to, &ignored) && from == to;
}

// In unreachable code, copies can form a cycle. `slow` follows at half speed to notice one.
LLVMValueRef skip_copies(LLVMValueRef value)
{
    LLVMValueRef slow = value;
    for (unsigned steps = 0; is_copy(value); steps++) {
        value = LLVMGetOperand(value, 0);
        if (value == slow)
            return LLVMGetUndef(LLVMTypeOf(value));
        if (steps % 2)
            slow = LLVMGetOperand(slow, 0);
    }
    return value;
}

void begin_instruction(struct body_importer *state)
{
    state->instruction = (struct pexe_instruction){
        .first_operand = (uint32_t)state->body->operands.count,
        .first_edge = (uint32_t)state->body->edges.count,
    };
}

void end_instruction(struct body_importer *state, LLVMValueRef source)
{
    struct pexe_body *body = state->body;
    if (state->instruction.type != PEXE_VOID)
        body->values.items[state->instruction.result - body->first_value_id].instruction =
            (uint32_t)body->instructions.count;
    pexe_append_instruction(body, state->instruction);
    ARRAY_PUSH(state->sources, source);
}

void add_constant_operand(struct body_importer *state, uint32_t number)
{
    uint32_t id =
        add_value(state->body, (struct pexe_value){PEXE_CONSTANT, PEXE_I32, .bits = number});
    ARRAY_PUSH(state->body->operands, id);
}

// An address with an offset becomes an addition. That must not happen in the middle of importing
// another instruction, so import_body imports all constant expressions first.
static bool import_constant(struct body_importer *state, LLVMValueRef constant, enum pexe_type type,
                            uint32_t *id)
{
    struct pexe_body *body = state->body;
    struct folded folded;
    if (!fold_constant(state->importer, constant, &folded))
        return false;
    if (!folded.has_base) {
        *id = add_value(body, (struct pexe_value){PEXE_CONSTANT, type, .bits = folded.bits});
    } else if (!folded.bits) {
        *id = folded.base;
    } else {
        *id = add_value(body, (struct pexe_value){PEXE_RESULT, PEXE_I32, .instruction = 0});
        begin_instruction(state);
        state->instruction.opcode = PEXE_BINARY;
        state->instruction.detail = PEXE_ADD;
        state->instruction.type = PEXE_I32;
        state->instruction.result = *id;
        ARRAY_PUSH(body->operands, folded.base);
        add_constant_operand(state, (uint32_t)folded.bits);
        end_instruction(state, constant);
    }
    return true;
}

bool import_operand(struct body_importer *state, LLVMValueRef value, uint32_t *id)
{
    enum pexe_type type;
    value = skip_copies(value);
    if (pointer_map_get_number(&state->ids, value, id))
        return true;
    if (!import_type(LLVMTypeOf(value), &type, state->error))
        return false;
    if (LLVMIsAInstruction(value))
        *id = add_value(state->body, (struct pexe_value){PEXE_RESULT, type, .instruction = 0});
    else if (LLVMIsUndef(value))
        *id = add_value(state->body, (struct pexe_value){PEXE_UNDEF, type, .bits = 0});
    else if (!import_constant(state, value, type, id))
        return false;
    pointer_map_set_number(&state->ids, value, *id);
    return true;
}

bool add_operand(struct body_importer *state, LLVMValueRef value)
{
    uint32_t id;
    if (!import_operand(state, value, &id))
        return false;
    ARRAY_PUSH(state->body->operands, id);
    return true;
}

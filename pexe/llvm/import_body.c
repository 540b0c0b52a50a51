// Gives ids to a function's values as they are first met, and walks its instructions.
#include "pexe/body.h"
#include "pexe/llvm/importer.h"
#include "pexe/verify.h"

static uint32_t add_value(struct pexe_body *body, struct pexe_value value)
{
    ARRAY_PUSH(body->values, value);
    return body->first_value_id + (uint32_t)body->values.count - 1;
}

// Whether an instruction only passes its operand on, once pointers are i32.
static bool is_copy(LLVMValueRef value)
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
static LLVMValueRef skip_copies(LLVMValueRef value)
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

static void begin_instruction(struct body_importer *state)
{
    state->instruction = (struct pexe_instruction){
        .first_operand = (uint32_t)state->body->operands.count,
        .first_edge = (uint32_t)state->body->edges.count,
    };
}

static void end_instruction(struct body_importer *state, LLVMValueRef source)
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

// An address with an offset takes an instruction, so no other may be under way.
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

static bool import_value(struct body_importer *state, LLVMValueRef value, uint32_t *id)
{
    enum pexe_type type;
    value = skip_copies(value);
    if (id_map_find(&state->ids, value, id))
        return true;
    if (!import_type(LLVMTypeOf(value), &type, state->error))
        return false;
    if (LLVMIsAInstruction(value))
        *id = add_value(state->body, (struct pexe_value){PEXE_RESULT, type, .instruction = 0});
    else if (LLVMIsUndef(value))
        *id = add_value(state->body, (struct pexe_value){PEXE_UNDEF, type, .bits = 0});
    else if (!import_constant(state, value, type, id))
        return false;
    id_map_add(&state->ids, value, *id);
    return true;
}

bool add_operand(struct body_importer *state, LLVMValueRef value)
{
    uint32_t id;
    if (!import_value(state, value, &id))
        return false;
    ARRAY_PUSH(state->body->operands, id);
    return true;
}

// Doing these first puts their instructions at the top of the entry block, above all their uses.
static bool import_expressions(struct body_importer *state, LLVMValueRef source)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(source); i++) {
        LLVMValueRef operand = LLVMGetOperand(source, i);
        uint32_t id;
        if ((LLVMIsAConstantExpr(operand) || LLVMIsAGlobalAlias(operand)) &&
            !import_value(state, operand, &id))
            return false;
    }
    return true;
}

static bool import_unless_copy(struct body_importer *state, LLVMValueRef source)
{
    if (is_copy(source))
        return true;
    struct pexe_instruction *instruction = &state->instruction;
    begin_instruction(state);
    if (!import_type(LLVMTypeOf(source), &instruction->type, state->error) ||
        (instruction->type != PEXE_VOID && !import_value(state, source, &instruction->result)) ||
        !import_instruction(state, source))
        return false;
    end_instruction(state, source);
    return true;
}

static bool for_each_instruction(struct body_importer *state, LLVMValueRef function,
                                 bool (*visit)(struct body_importer *state, LLVMValueRef source))
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef source = LLVMGetFirstInstruction(block); source;
             source = LLVMGetNextInstruction(source))
            if (!visit(state, source))
                return fail_at(state->error, source);
    return true;
}

bool import_body(struct importer *importer, LLVMValueRef function, uint32_t index,
                 struct pexe_body *body)
{
    struct body_importer state = {.importer = importer, .body = body, .error = importer->error};
    pexe_begin_body(&importer->module, index, body);
    for (uint32_t i = 0; i < body->values.count; i++)
        id_map_add(&state.ids, LLVMGetParam(function, i), body->first_value_id + i);
    uint32_t block_count = 0, culprit;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        id_map_add(&state.ids, block, block_count++);

    bool ok = for_each_instruction(&state, function, import_expressions) &&
              for_each_instruction(&state, function, import_unless_copy);
    if (ok && !pexe_verify_body(&importer->module, index, body, &culprit, state.error))
        ok = state.sources.items && fail_at(state.error, state.sources.items[culprit]);
    free(state.ids.slots);
    free(state.sources.items);
    return ok;
}

// Imports the instructions of a function, and verifies the result.
#include "pexe/body.h"
#include "pexe/llvm/debug_writer.h"
#include "pexe/llvm/importer.h"
#include "pexe/verify.h"

#include <assert.h>

// Doing these first puts their instructions at the top of the entry block, above all their uses.
static bool import_expressions(struct body_importer *state, LLVMValueRef source)
{
    for (unsigned i = 0; i < ir_operand_count(source); i++) {
        LLVMValueRef operand = LLVMGetOperand(source, i);
        uint32_t id;
        if ((LLVMIsAConstantExpr(operand) || LLVMIsAGlobalAlias(operand)) &&
            !import_operand(state, operand, &id))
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
        (instruction->type != PEXE_VOID && !import_operand(state, source, &instruction->result)) ||
        !import_instruction(state, source))
        return false;
    end_instruction(state, source);
    return true;
}

static bool for_each_instruction(struct body_importer *state, LLVMValueRef function,
                                 bool (*visit)(struct body_importer *state, LLVMValueRef source))
{
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (source, block)
            if (!LLVMIsADbgInfoIntrinsic(source) && !visit(state, source))
                return fail_at(state->error, source);
    return true;
}

bool import_body(struct importer *importer, LLVMValueRef function, uint32_t index,
                 struct pexe_body *body)
{
    struct body_importer state = {.importer = importer, .body = body, .error = importer->error};
    pexe_begin_body(&importer->module, index, body);
    for (uint32_t i = 0; i < body->values.count; i++)
        pointer_map_set_number(&state.ids, LLVMGetParam(function, i), body->first_value_id + i);
    uint32_t block_count = 0, culprit;
    FOR_EACH_BLOCK (block, function)
        pointer_map_set_number(&state.ids, block, block_count++);

    bool ok = for_each_instruction(&state, function, import_expressions) &&
              for_each_instruction(&state, function, import_unless_copy);
    if (ok && !pexe_verify_body(&importer->module, index, body, &culprit, state.error)) {
        assert(state.sources.items && culprit < state.sources.count);
        ok = fail_at(state.error, state.sources.items[culprit]);
    }
    if (ok && importer->debug)
        debug_writer_add_function(importer->debug, function, index, &state);
    free(state.ids.entries);
    free(state.sources.items);
    return ok;
}

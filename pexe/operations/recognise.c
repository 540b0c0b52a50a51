// Compares a function with the body that its name stands for.
#include "pexe/operations/operation.h"

#include "pexe/query.h"
#include "pexe/types.h"

struct comparison {
    const struct pexe_module *module;
    const struct pexe_body *body;
    const struct formula *formula;
    uint32_t *ids; // of the value that each step so far has in the body
};

static enum pexe_type type_of(struct shape shape)
{
    return pexe_vector_type(shape.element, shape_lane_count(shape));
}

static bool is_same_value(const struct comparison *comparison, term expected, uint32_t id)
{
    const struct step *step = &comparison->formula->steps.items[expected];
    const struct pexe_value *value = pexe_local_value(comparison->body, id);
    if (!value || value->type != type_of(step->shape))
        return false;
    switch (step->kind) {
    case STEP_ARGUMENT: return id == comparison->body->first_value_id + step->detail;
    case STEP_CONSTANT: return value->kind == PEXE_CONSTANT && value->bits == step->detail;
    case STEP_UNDEFINED: return value->kind == PEXE_UNDEF;
    default: return id == comparison->ids[expected];
    }
}

static bool is_same_kind(const struct comparison *comparison, const struct step *step,
                         const struct pexe_instruction *instruction)
{
    switch (step->kind) {
    case STEP_BINARY:
        return instruction->opcode == PEXE_BINARY && instruction->detail == step->detail;
    case STEP_CAST: return instruction->opcode == PEXE_CAST && instruction->detail == step->detail;
    case STEP_COMPARE:
        return instruction->opcode == PEXE_COMPARE && instruction->detail == step->detail;
    case STEP_SELECT: return instruction->opcode == PEXE_SELECT;
    case STEP_EXTRACT: return instruction->opcode == PEXE_EXTRACT;
    case STEP_INSERT: return instruction->opcode == PEXE_INSERT;
    case STEP_SQUARE_ROOT:
        return pexe_called_intrinsic(comparison->module, comparison->body, instruction) ==
               PEXE_SQRT;
    default: return false;
    }
}

static bool is_same_instruction(const struct comparison *comparison, const struct step *step,
                                const struct pexe_instruction *instruction)
{
    uint32_t first = instruction->opcode == PEXE_CALL ? 1 : 0;
    if (!is_same_kind(comparison, step, instruction) || instruction->type != type_of(step->shape) ||
        instruction->operand_count != first + step->operand_count)
        return false;
    for (unsigned i = 0; i < step->operand_count; i++)
        if (!is_same_value(comparison, step->operands[i],
                           pexe_operand(comparison->body, instruction, first + i)))
            return false;
    return true;
}

// No step matches a terminator, so this stays within the first block.
static bool is_same_body(struct comparison *comparison)
{
    const struct formula *formula = comparison->formula;
    const struct pexe_instruction *instruction = pexe_block_start(comparison->body, 0);
    for (term value = 0; value < formula->steps.count; value++) {
        const struct step *step = &formula->steps.items[value];
        if (step->operand_count == 0)
            continue;
        if (!is_same_instruction(comparison, step, instruction))
            return false;
        comparison->ids[value] = instruction->result;
        instruction++;
    }
    return instruction->opcode == PEXE_RETURN && instruction->operand_count == 1 &&
           is_same_value(comparison, formula->result,
                         pexe_operand(comparison->body, instruction, 0));
}

static bool is_same_function(const struct pexe_module *module, uint32_t function,
                             const struct pexe_body *body, const struct formula *formula)
{
    const struct pexe_signature *signature = pexe_signature_of(module, function);
    if (signature->parameter_count != formula->argument_count)
        return false;
    for (term argument = 0; argument < formula->argument_count; argument++)
        if (signature->parameters[argument] != type_of(shape_of(formula, argument)))
            return false;

    AUTO_FREE uint32_t *ids = allocate(formula->steps.count, sizeof *ids);
    return is_same_body(&(struct comparison){module, body, formula, ids});
}

bool operation_recognise(const struct pexe_module *module, uint32_t function,
                         const struct pexe_body *body)
{
    struct operation operation;
    if (!operation_parse(module->functions.items[function].name, &operation))
        return false;
    struct definition definition;
    bool is_same = false;
    if (operation_define(&operation, &definition)) {
        struct formula expected = operation_body(&operation, &definition);
        is_same = is_same_function(module, function, body, &expected);
        formula_free(&expected);
    }
    formula_free(&definition.formula);
    return is_same;
}

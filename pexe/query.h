// Short questions about a verified body.
#pragma once

#include "pexe/module.h"

static inline const struct pexe_instruction *pexe_block_start(const struct pexe_body *body,
                                                              uint32_t block)
{
    return &body->instructions.items[body->blocks.items[block].first_instruction];
}

static inline const struct pexe_instruction *pexe_terminator(const struct pexe_body *body,
                                                             uint32_t block)
{
    return pexe_block_start(body, block) + body->blocks.items[block].instruction_count - 1;
}

static inline uint32_t pexe_index_of(const struct pexe_body *body,
                                     const struct pexe_instruction *instruction)
{
    return (uint32_t)(instruction - body->instructions.items);
}

static inline uint32_t pexe_operand(const struct pexe_body *body,
                                    const struct pexe_instruction *instruction, uint32_t index)
{
    return body->operands.items[instruction->first_operand + index];
}

static inline enum pexe_type pexe_operand_type(const struct pexe_body *body,
                                               const struct pexe_instruction *instruction,
                                               uint32_t index)
{
    return pexe_type_of(body, pexe_operand(body, instruction, index));
}

static inline uint32_t pexe_edge_block(const struct pexe_body *body,
                                       const struct pexe_instruction *instruction, uint32_t index)
{
    return body->edges.items[instruction->first_edge + index].block;
}

// The instruction that gives a value, or null if none does.
static inline const struct pexe_instruction *pexe_definition(const struct pexe_body *body,
                                                             uint32_t id)
{
    const struct pexe_value *value = pexe_local_value(body, id);
    return value && value->kind == PEXE_RESULT ? &body->instructions.items[value->instruction]
                                               : NULL;
}

// Whether a value is an argument or a result, and so is known only when the code runs.
static inline bool pexe_is_computed(const struct pexe_body *body, uint32_t id)
{
    const struct pexe_value *value = pexe_local_value(body, id);
    return value && (value->kind == PEXE_ARGUMENT || value->kind == PEXE_RESULT);
}

// Whether a value is a constant or `undef`, which we take to be zero.
static inline bool pexe_is_literal(const struct pexe_body *body, uint32_t id)
{
    return pexe_local_value(body, id) && !pexe_is_computed(body, id);
}

static inline uint64_t pexe_literal_bits(const struct pexe_body *body, uint32_t id)
{
    const struct pexe_value *value = pexe_local_value(body, id);
    return value->kind == PEXE_CONSTANT ? value->bits : 0;
}

static inline bool pexe_is_binary(const struct pexe_instruction *instruction,
                                  enum pexe_binary_operation operation)
{
    return instruction && instruction->opcode == PEXE_BINARY && instruction->detail == operation;
}

// PEXE_NOT_INTRINSIC for every instruction but a call to an intrinsic.
static inline enum pexe_intrinsic pexe_called_intrinsic(const struct pexe_module *module,
                                                        const struct pexe_body *body,
                                                        const struct pexe_instruction *instruction)
{
    if (instruction->opcode != PEXE_CALL)
        return PEXE_NOT_INTRINSIC;
    return module->functions.items[pexe_operand(body, instruction, 0)].intrinsic;
}

// Null for every instruction but a direct call of a reserved operation.
static inline const struct pexe_function *
pexe_called_operation(const struct pexe_module *module, const struct pexe_body *body,
                      const struct pexe_instruction *instruction)
{
    if (instruction->opcode != PEXE_CALL)
        return NULL;
    const struct pexe_function *callee =
        &module->functions.items[pexe_operand(body, instruction, 0)];
    return callee->is_operation ? callee : NULL;
}

// Whether an instruction calls a function of the pexe, or calls through a pointer.
static inline bool pexe_is_guest_call(const struct pexe_module *module,
                                      const struct pexe_body *body,
                                      const struct pexe_instruction *instruction)
{
    return (instruction->opcode == PEXE_CALL || instruction->opcode == PEXE_CALL_INDIRECT) &&
           pexe_called_intrinsic(module, body, instruction) == PEXE_NOT_INTRINSIC;
}

enum pexe_hint {
    PEXE_NO_HINT,
    PEXE_LIKELY,
    PEXE_UNLIKELY
};

// The ABI has no way to say that a condition is likely. So pnacl-cc writes a likely one as
// `c & c` and an unlikely one as `c | c`, which any reader takes for `c`. The instruction may be
// null.
static inline enum pexe_hint pexe_hint_of(const struct pexe_body *body,
                                          const struct pexe_instruction *instruction)
{
    bool is_and = pexe_is_binary(instruction, PEXE_AND);
    if (!is_and && !pexe_is_binary(instruction, PEXE_OR))
        return PEXE_NO_HINT;
    if (pexe_operand(body, instruction, 0) != pexe_operand(body, instruction, 1))
        return PEXE_NO_HINT;
    return is_and ? PEXE_LIKELY : PEXE_UNLIKELY;
}

#include "pexe/body.h"

#include "pexe/types.h"

void pexe_begin_body(const struct pexe_module *module, uint32_t function, struct pexe_body *body)
{
    body->first_value_id = pexe_first_local_id(module);
    body->values.count = body->blocks.count = body->instructions.count = 0;
    body->operands.count = body->edges.count = 0;
    const struct pexe_signature *signature = pexe_signature_of(module, function);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        ARRAY_PUSH(body->values,
                   (struct pexe_value){PEXE_ARGUMENT, signature->parameters[i], .bits = 0});
}

void pexe_append_instruction(struct pexe_body *body, struct pexe_instruction instruction)
{
    instruction.operand_count = (uint32_t)body->operands.count - instruction.first_operand;
    instruction.edge_count = (uint32_t)body->edges.count - instruction.first_edge;
    ARRAY_PUSH(body->instructions, instruction);
    if (instruction.opcode < PEXE_RETURN) // it is no terminator
        return;
    uint32_t first = 0;
    if (body->blocks.count) {
        const struct pexe_block *previous = &body->blocks.items[body->blocks.count - 1];
        first = previous->first_instruction + previous->instruction_count;
    }
    ARRAY_PUSH(body->blocks,
               (struct pexe_block){first, (uint32_t)body->instructions.count - first});
}

void pexe_free_body(struct pexe_body *body)
{
    free(body->values.items);
    free(body->blocks.items);
    free(body->instructions.items);
    free(body->operands.items);
    free(body->edges.items);
    *body = (struct pexe_body){0};
}

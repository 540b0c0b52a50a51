// Which instructions become calls. The plan and the code must agree on it.
#pragma once

#include "translator/baseline/plan/plan.h"

// Whether the code for a memcpy, memmove or memset is a few moves, and not a call.
static inline bool is_short_block_operation(const struct plan *plan,
                                            const struct pexe_instruction *call)
{
    enum {
        LONGEST_FILL = 64,
        LONGEST_COPY = 32 // all of it is loaded first, into two registers
    };
    const struct pexe_body *body = &plan->body;
    if (!pexe_is_literal(body, pexe_operand(body, call, 3)))
        return false;
    uint64_t length = pexe_literal_bits(body, pexe_operand(body, call, 3));
    if (pexe_called_intrinsic(plan->program->module, body, call) == PEXE_MEMSET)
        return length <= LONGEST_FILL && pexe_is_literal(body, pexe_operand(body, call, 2));
    return length <= LONGEST_COPY && length != 3; // a float register cannot move less than 4 bytes
}

// Whether an instruction's code makes a call, and so loses the registers that are not preserved.
static inline bool makes_call(const struct plan *plan, const struct pexe_instruction *instruction)
{
    if (instruction->opcode != PEXE_CALL && instruction->opcode != PEXE_CALL_INDIRECT)
        return pexe_is_binary(instruction, PEXE_SREM) && pexe_types[instruction->type].is_float;
    switch (pexe_called_intrinsic(plan->program->module, &plan->body, instruction)) {
    case PEXE_NOT_INTRINSIC: return true;
    case PEXE_MEMCPY:
    case PEXE_MEMMOVE:
    case PEXE_MEMSET: return !is_short_block_operation(plan, instruction);
    default: return false; // longjmp and llvm.trap do not come back
    }
}

// Counts the uses of each value in reachable code, and files the inputs of phis under the blocks
// that they come from.
#include "translator/baseline/plan/steps.h"

// A member of the guest frame is the frame's address plus a constant. Most users can add that
// themselves, which spares a register or a place in the native frame for each member.
static bool can_add_member_offset(const struct plan *plan, const struct pexe_instruction *user,
                                  uint32_t operand)
{
    if (user->opcode != PEXE_CALL && user->opcode != PEXE_CALL_INDIRECT)
        return pexe_is_binary(user, PEXE_ADD);
    switch (pexe_called_intrinsic(plan->program->module, &plan->body, user)) {
    case PEXE_NOT_INTRINSIC: return operand > 0;
    case PEXE_MEMCPY:
    case PEXE_MEMMOVE:
    case PEXE_MEMSET: return true;
    default: return false;
    }
}

static void count_operands(struct plan *plan, const struct pexe_instruction *user)
{
    const struct pexe_body *body = &plan->body;
    bool is_access = user->opcode == PEXE_LOAD || user->opcode == PEXE_STORE;
    uint32_t count = pexe_hint_of(body, user) == PEXE_NO_HINT ? user->operand_count : 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = pexe_operand(body, user, i);
        if (id < body->first_value_id)
            continue;
        plan_value(plan, id)->use_count++;
        if ((is_access && i == 0) ||
            (plan_alloca(plan, id).kind == ALLOCA_MEMBER && can_add_member_offset(plan, user, i)))
            plan_value(plan, id)->foldable_use_count++;
    }
}

static void count_inputs(struct plan *plan, const struct pexe_instruction *phi)
{
    for (uint32_t i = 0; i < phi->edge_count; i++)
        plan->blocks[pexe_edge_block(&plan->body, phi, i)].input_count++;
}

// A phi names a block once for each edge from it, with the same value each time.
static void file_inputs(struct plan *plan, uint32_t block, const struct pexe_instruction *phi)
{
    const struct pexe_body *body = &plan->body;
    uint32_t value = phi->result - body->first_value_id;
    for (uint32_t i = 0; i < phi->edge_count; i++) {
        struct planned_block *source = &plan->blocks[pexe_edge_block(body, phi, i)];
        struct phi_input *inputs = &plan->phi_inputs[source->first_input];
        if (source->input_count == 0 || inputs[source->input_count - 1].phi != value)
            inputs[source->input_count++] =
                (struct phi_input){block, value, pexe_operand(body, phi, i)};
    }
}

static void file_all_inputs(struct plan *plan)
{
    const struct pexe_body *body = &plan->body;
    uint32_t total = 0;
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        plan->blocks[block].first_input = total;
        total += plan->blocks[block].input_count;
        plan->blocks[block].input_count = 0;
    }
    plan->phi_inputs = allocate(total, sizeof *plan->phi_inputs);
    for (uint32_t block = 0; block < body->blocks.count; block++) {
        if (!pexe_is_reachable(&plan->loops.flow, block))
            continue;
        for (const struct pexe_instruction *phi = pexe_block_start(body, block);
             phi->opcode == PEXE_PHI; phi++)
            file_inputs(plan, block, phi);
    }
}

void count_uses(struct plan *plan)
{
    for (uint32_t position = 0; position < plan->loops.reachable_count; position++) {
        uint32_t block = plan->loops.order[position];
        const struct pexe_instruction *last = pexe_terminator(&plan->body, block);
        for (const struct pexe_instruction *user = pexe_block_start(&plan->body, block);
             user <= last; user++) {
            count_operands(plan, user);
            if (user->opcode == PEXE_PHI)
                count_inputs(plan, user);
        }
    }
    file_all_inputs(plan);
}

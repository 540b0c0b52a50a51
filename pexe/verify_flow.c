// The rules that tie blocks together: phis match predecessors, and definitions dominate uses.
#include "pexe/flow.h"
#include "pexe/verify.h"

// What the phis of the current block know about another block.
struct source {
    uint32_t edge_count; // from it to the current block
    const struct pexe_instruction *phi;
    uint32_t mention_count, value; // in that phi
};

struct flow_verifier {
    const struct pexe_body *body;
    struct pexe_flow flow;
    uint32_t *instruction_blocks;
    struct source *sources;
    uint32_t *culprit;
    struct error *error;
};

// Whether a value is ready in `block`, once the instructions before `position` have run.
static bool is_available(const struct flow_verifier *verifier, uint32_t id, uint32_t block,
                         uint32_t position)
{
    const struct pexe_value *value = pexe_local_value(verifier->body, id);
    if (!value || value->kind != PEXE_RESULT)
        return true;
    uint32_t home = verifier->instruction_blocks[value->instruction];
    if (home == block)
        return value->instruction < position || !verifier->flow.blocks[block].dominated_count;
    return pexe_dominates(&verifier->flow, home, block);
}

static bool verify_phi(struct flow_verifier *verifier, uint32_t block,
                       const struct pexe_instruction *phi)
{
    const struct pexe_body *body = verifier->body;
    uint32_t predecessor_count = verifier->flow.blocks[block].predecessor_count;
    if (block == 0)
        return FAIL(verifier->error, "the entry block cannot have a phi");
    if (phi->edge_count != predecessor_count)
        return FAIL(verifier->error, "a phi has %u values, but %u edges reach its block",
                    phi->edge_count, predecessor_count);
    for (uint32_t i = 0; i < phi->edge_count; i++) {
        uint32_t from = body->edges.items[phi->first_edge + i].block;
        uint32_t value = body->operands.items[phi->first_operand + i];
        struct source *source = &verifier->sources[from];
        if (source->phi != phi)
            *source = (struct source){source->edge_count, phi, 0, value};
        if (++source->mention_count > source->edge_count)
            return FAIL(verifier->error, "a phi names block %u more often than it branches here",
                        from);
        if (source->value != value)
            return FAIL(verifier->error, "a phi has different values for block %u", from);
        if (!is_available(verifier, value, from, UINT32_MAX))
            return FAIL(verifier->error, "a phi's value does not dominate the end of block %u",
                        from);
    }
    return true;
}

static bool verify_uses(struct flow_verifier *verifier, uint32_t block, uint32_t position)
{
    const struct pexe_body *body = verifier->body;
    const struct pexe_instruction *instruction = &body->instructions.items[position];
    if (instruction->opcode == PEXE_PHI)
        return FAIL(verifier->error, "phis must come first in their block");
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!is_available(verifier, body->operands.items[instruction->first_operand + i], block,
                          position))
            return FAIL(verifier->error, "a definition does not dominate its use");
    for (uint32_t i = 0; i < instruction->edge_count; i++)
        if (body->edges.items[instruction->first_edge + i].block == 0)
            return FAIL(verifier->error, "nothing may branch to the entry block");
    return true;
}

static bool verify_block(struct flow_verifier *verifier, uint32_t index)
{
    const struct pexe_block *block = &verifier->body->blocks.items[index];
    const struct pexe_instruction *instructions = verifier->body->instructions.items;
    const struct pexe_flow_block *node = &verifier->flow.blocks[index];
    const uint32_t *predecessors = &verifier->flow.predecessors[node->first_predecessor];
    uint32_t *position = verifier->culprit;

    for (uint32_t i = 0; i < node->predecessor_count; i++)
        verifier->sources[predecessors[i]].edge_count++;
    for (*position = block->first_instruction; instructions[*position].opcode == PEXE_PHI;
         ++*position)
        if (!verify_phi(verifier, index, &instructions[*position]))
            return false;
    for (uint32_t i = 0; i < node->predecessor_count; i++)
        verifier->sources[predecessors[i]].edge_count = 0;

    for (; *position < block->first_instruction + block->instruction_count; ++*position)
        if (!verify_uses(verifier, index, *position))
            return false;
    return true;
}

bool pexe_verify_flow(const struct pexe_body *body, uint32_t *culprit, struct error *error)
{
    AUTO_FREE uint32_t *homes = allocate(body->instructions.count, sizeof *homes);
    AUTO_FREE struct source *sources = allocate(body->blocks.count, sizeof *sources);
    for (uint32_t block = 0; block < body->blocks.count; block++)
        for (uint32_t i = 0; i < body->blocks.items[block].instruction_count; i++)
            homes[body->blocks.items[block].first_instruction + i] = block;

    struct flow_verifier verifier = {body, pexe_analyze_flow(body), homes, sources, culprit, error};
    bool ok = true;
    for (uint32_t block = 0; ok && block < body->blocks.count; block++)
        ok = verify_block(&verifier, block);
    pexe_free_flow(&verifier.flow);
    return ok;
}

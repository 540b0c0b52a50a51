#include "translator/guest_frame.h"

#include "pexe/query.h"
#include "pexe/types.h"
#include "protocol/guest.h"

static uint32_t alignment_of(const struct pexe_instruction *alloca)
{
    return alloca->detail ? alloca->detail : GUEST_STACK_ALIGNMENT;
}

uint32_t guest_frame_dynamic_alignment(const struct pexe_instruction *alloca)
{
    return alloca->detail > GUEST_STACK_ALIGNMENT ? alloca->detail : GUEST_STACK_ALIGNMENT;
}

static uint64_t size_of(const struct pexe_body *body, const struct pexe_instruction *alloca)
{
    return pexe_literal_bits(body, pexe_operand(body, alloca, 0));
}

struct survey {
    bool has_members;
    bool is_dynamic;    // the stack pointer also moves after the entry
    bool reads_pointer; // something looks at the stack pointer while the frame is in use
};

// Makes every alloca of the frame a member, for now.
static struct survey survey_body(const struct pexe_module *module, const struct pexe_body *body,
                                 struct guest_frame *frame)
{
    struct survey survey = {0};
    ARRAY_FOR_EACH (instruction, body->instructions) {
        if (instruction->opcode == PEXE_ALLOCA) {
            bool is_member = instruction < pexe_terminator(body, 0) && !frame->calls_setjmp &&
                             pexe_is_literal(body, pexe_operand(body, instruction, 0));
            if (is_member)
                frame->allocas[pexe_index_of(body, instruction)].kind = ALLOCA_MEMBER;
            survey.has_members |= is_member;
            survey.is_dynamic |= !is_member;
        } else if (instruction->opcode == PEXE_CALL || instruction->opcode == PEXE_CALL_INDIRECT) {
            enum pexe_intrinsic intrinsic = pexe_called_intrinsic(module, body, instruction);
            frame->calls_setjmp |= intrinsic == PEXE_SETJMP;
            survey.is_dynamic |= intrinsic == PEXE_STACKRESTORE;
            survey.reads_pointer |= intrinsic == PEXE_NOT_INTRINSIC ||
                                    intrinsic == PEXE_STACKSAVE || intrinsic == PEXE_SETJMP;
        }
    }
    return survey;
}

// Returns the type that this use loads or stores, or void if it lets the address escape.
static enum pexe_type accessed_type(const struct pexe_body *body,
                                    const struct pexe_instruction *user, uint32_t operand)
{
    if (user->opcode == PEXE_LOAD)
        return user->type;
    if (user->opcode == PEXE_STORE && operand == 0)
        return pexe_operand_type(body, user, 1);
    return PEXE_VOID;
}

// An alloca is a variable if it is used, and every use moves all its bytes as the same type.
static void find_variables(const struct pexe_body *body, struct guest_frame *frame)
{
    AUTO_FREE bool *is_used = allocate(body->blocks.items[0].instruction_count, sizeof *is_used);
    ARRAY_FOR_EACH (user, body->instructions) {
        for (uint32_t i = 0; i < user->operand_count; i++) {
            uint32_t id = pexe_operand(body, user, i);
            if (guest_frame_alloca(frame, body, id).kind == ALLOCA_NOT_IN_FRAME)
                continue;
            const struct pexe_instruction *definition = pexe_definition(body, id);
            uint32_t index = pexe_index_of(body, definition);
            struct frame_alloca *alloca = &frame->allocas[index];
            enum pexe_type type = accessed_type(body, user, i);
            bool is_whole = pexe_bits_of(type) == 8 * size_of(body, definition);
            bool agrees = !is_used[index] || alloca->type == type;
            alloca->type = is_whole && agrees ? type : PEXE_VOID;
            alloca->kind = alloca->type == PEXE_VOID ? ALLOCA_MEMBER : ALLOCA_VARIABLE;
            is_used[index] = true;
        }
    }
}

static void widen_pointers(const struct pexe_body *body, struct guest_frame *frame)
{
    for (uint32_t i = 0; i < body->blocks.items[0].instruction_count; i++)
        frame->allocas[i].is_widened =
            frame->allocas[i].kind == ALLOCA_MEMBER &&
            size_of(body, &body->instructions.items[i]) == sizeof(uint32_t);
}

// An empty member still has an address of its own.
static void place_members(const struct pexe_body *body, struct guest_frame *frame)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < body->blocks.items[0].instruction_count; i++) {
        if (frame->allocas[i].kind != ALLOCA_MEMBER)
            continue;
        const struct pexe_instruction *alloca = &body->instructions.items[i];
        uint64_t offset = align_up(end, alignment_of(alloca)), size = size_of(body, alloca);
        if (frame->allocas[i].is_widened)
            size = sizeof(uint64_t);
        frame->allocas[i].offset = (uint32_t)offset; // a frame that is too large for this traps
        end = offset + (size > 0 ? size : 1);
        if (alignment_of(alloca) > frame->alignment)
            frame->alignment = alignment_of(alloca);
    }
    frame->size = align_up(end, GUEST_STACK_ALIGNMENT);
}

static struct guest_frame lay_out(const struct pexe_module *module, const struct pexe_body *body,
                                  bool is_for_gdb)
{
    struct guest_frame frame = {
        .alignment = GUEST_STACK_ALIGNMENT,
        .allocas = allocate(body->blocks.items[0].instruction_count, sizeof *frame.allocas),
    };
    struct survey survey = survey_body(module, body, &frame);
    if (is_for_gdb)
        widen_pointers(body, &frame);
    else if (survey.has_members && !frame.calls_setjmp)
        find_variables(body, &frame);
    place_members(body, &frame);
    frame.is_reserved = frame.size > 0 || survey.is_dynamic;
    frame.moves_pointer = survey.is_dynamic || (frame.size > 0 && survey.reads_pointer);
    return frame;
}

struct guest_frame guest_frame_lay_out(const struct pexe_module *module,
                                       const struct pexe_body *body)
{
    return lay_out(module, body, false);
}

struct guest_frame guest_frame_lay_out_for_gdb(const struct pexe_module *module,
                                               const struct pexe_body *body)
{
    return lay_out(module, body, true);
}

void guest_frame_free(struct guest_frame *frame)
{
    free(frame->allocas);
}

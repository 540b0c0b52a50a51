// Chooses the instructions that need no code of their own, because their user's machine instruction
// can do their work: additions in an address, a load in arithmetic, a comparison in a branch.
//
// Folding moves an instruction down to its user, which is called the root. As a rule that must be
// its only use, and in the same block. It never moves across a call, since its operands would have
// to be kept there. A load does not move across anything that has an effect either, so none crosses
// a store, an atomic operation or a fence.
#include "translator/baseline/plan/folding.h"

#include "translator/baseline/plan/steps.h"

#include <assert.h>

struct root {
    struct plan *plan;
    const struct pexe_body *body;
    const struct pexe_instruction *instruction;
    // The first instruction of the root's block that comes after every earlier call, and the first
    // that comes after every earlier effect.
    const struct pexe_instruction *after_calls, *after_effects;
};

// What an address can still take.
struct room {
    bool has_index, has_shift;
    unsigned constants;
};

static bool is_call(const struct pexe_instruction *instruction)
{
    return instruction->opcode == PEXE_CALL || instruction->opcode == PEXE_CALL_INDIRECT;
}

static bool is_division(const struct pexe_instruction *instruction)
{
    return instruction->opcode == PEXE_BINARY && instruction->detail >= PEXE_UDIV &&
           instruction->detail <= PEXE_SREM;
}

static bool has_effect(const struct pexe_instruction *instruction)
{
    return is_call(instruction) || is_division(instruction) || instruction->opcode == PEXE_STORE ||
           instruction->opcode == PEXE_ALLOCA;
}

static bool is_whole_scalar(enum pexe_type type)
{
    return type >= PEXE_I32 && type <= PEXE_DOUBLE;
}

// The definition of a value, if that may move down to the root.
static const struct pexe_instruction *movable(const struct root *root, uint32_t id)
{
    const struct pexe_instruction *definition = pexe_definition(root->body, id);
    if (!definition || plan_value(root->plan, id)->use_count != 1)
        return NULL;
    const struct pexe_instruction *earliest =
        definition->opcode == PEXE_LOAD ? root->after_effects : root->after_calls;
    return definition >= earliest && definition < root->instruction ? definition : NULL;
}

static void fold(const struct root *root, const struct pexe_instruction *instruction)
{
    plan_value(root->plan, instruction->result)->is_folded = true;
}

static bool has_literal_operand(const struct pexe_body *body,
                                const struct pexe_instruction *instruction, uint64_t *bits)
{
    if (!pexe_is_literal(body, pexe_operand(body, instruction, 1)))
        return false;
    *bits = pexe_literal_bits(body, pexe_operand(body, instruction, 1));
    return true;
}

// For a multiplication by 2, 4 or 8, or the shift that means the same. Otherwise zero.
static unsigned scaling_shift(const struct pexe_body *body,
                              const struct pexe_instruction *instruction)
{
    uint64_t bits;
    if (pexe_is_binary(instruction, PEXE_SHL) && has_literal_operand(body, instruction, &bits))
        return bits <= 3 ? (unsigned)bits : 0;
    if (pexe_is_binary(instruction, PEXE_MUL) && has_literal_operand(body, instruction, &bits))
        return bits == 2 || bits == 4 || bits == 8 ? (unsigned)__builtin_ctzll(bits) : 0;
    return 0;
}

static bool adds_constant(const struct pexe_body *body, const struct pexe_instruction *addition)
{
    return !pexe_is_computed(body, pexe_operand(body, addition, 0)) ||
           !pexe_is_computed(body, pexe_operand(body, addition, 1));
}

static bool take_room_for_addition(const struct pexe_body *body,
                                   const struct pexe_instruction *addition, struct room *room)
{
    if (adds_constant(body, addition)) {
        if (room->constants == 0)
            return false;
        room->constants--;
        return true;
    }
    bool fits = room->has_index;
    room->has_index = false;
    return fits;
}

static struct room empty_address(void)
{
    return (struct room){.has_index = true, .has_shift = true, .constants = 3};
}

// The room limits the depth of the recursion.
static void fold_term(const struct root *root, uint32_t id, struct room *room)
{
    const struct pexe_instruction *term = movable(root, id);
    if (pexe_is_binary(term, PEXE_ADD) && take_room_for_addition(root->body, term, room)) {
        fold(root, term);
        fold_term(root, pexe_operand(root->body, term, 0), room);
        fold_term(root, pexe_operand(root->body, term, 1), room);
    } else if (room->has_shift && scaling_shift(root->body, term) > 0) {
        fold(root, term);
        room->has_shift = false;
    }
}

// The one exception to the rule: a value plus a constant is folded into all its users, wherever
// they are, if they can all take it. Where setjmp is called, each live value needs a home.
static bool suits_all_users(const struct plan *plan, uint32_t id)
{
    const struct planned_value *value = plan_value(plan, id);
    return value->foldable_use_count == value->use_count && !plan->guest_frame.calls_setjmp;
}

static void fold_address(const struct root *root, const struct pexe_instruction *access)
{
    uint32_t id = pexe_operand(root->body, access, 0);
    struct room room = empty_address();
    fold_term(root, id, &room);
    const struct pexe_instruction *sum = pexe_definition(root->body, id);
    if (pexe_is_binary(sum, PEXE_ADD) && adds_constant(root->body, sum) &&
        suits_all_users(root->plan, id))
        fold(root, sum);
}

static bool fold_load(const struct root *root, uint32_t id)
{
    const struct pexe_instruction *load = movable(root, id);
    if (!load || load->opcode != PEXE_LOAD)
        return false;
    fold(root, load);
    fold_address(root, load);
    return true;
}

static bool fold_either_load(const struct root *root, const struct pexe_instruction *user)
{
    return is_whole_scalar(pexe_operand_type(root->body, user, 0)) &&
           (fold_load(root, pexe_operand(root->body, user, 1)) ||
            fold_load(root, pexe_operand(root->body, user, 0)));
}

// `(x & y) == 0` is one instruction.
static void fold_into_comparison(const struct root *root, const struct pexe_instruction *comparison)
{
    const struct pexe_instruction *left = movable(root, pexe_operand(root->body, comparison, 0));
    bool is_equality = comparison->detail == PEXE_EQ || comparison->detail == PEXE_NE;
    uint64_t bits;
    if (is_equality && comparison->type == PEXE_I1 && pexe_is_binary(left, PEXE_AND) &&
        has_literal_operand(root->body, comparison, &bits) && bits == 0)
        fold(root, left);
    else
        fold_either_load(root, comparison);
}

static void fold_condition(const struct root *root, uint32_t id)
{
    const struct pexe_instruction *condition = movable(root, id);
    if (pexe_hint_of(root->body, condition) != PEXE_NO_HINT && condition->type == PEXE_I1) {
        fold(root, condition);
        condition = movable(root, pexe_operand(root->body, condition, 0));
    }
    if (condition && condition->opcode == PEXE_COMPARE && condition->type == PEXE_I1) {
        fold(root, condition);
        fold_into_comparison(root, condition);
    }
}

// The ABI has no rotation, so compilers write `(x << n) | (x >> (width - n))`.
static bool fold_rotation(const struct root *root, const struct pexe_instruction *either)
{
    const struct pexe_body *body = root->body;
    const struct pexe_instruction *first = movable(root, pexe_operand(body, either, 0));
    const struct pexe_instruction *second = movable(root, pexe_operand(body, either, 1));
    bool are_opposite = (pexe_is_binary(first, PEXE_SHL) && pexe_is_binary(second, PEXE_LSHR)) ||
                        (pexe_is_binary(first, PEXE_LSHR) && pexe_is_binary(second, PEXE_SHL));
    uint64_t first_count, second_count, width = pexe_bits_of(either->type);
    if (!are_opposite || pexe_operand(body, first, 0) != pexe_operand(body, second, 0) ||
        !has_literal_operand(body, first, &first_count) ||
        !has_literal_operand(body, second, &second_count) || first_count >= width ||
        second_count >= width || first_count + second_count != width)
        return false;
    fold(root, first);
    fold(root, second);
    return true;
}

static bool is_member(const struct root *root, const struct pexe_instruction *user, uint32_t index)
{
    return plan_alloca(root->plan, pexe_operand(root->body, user, index)).kind == ALLOCA_MEMBER;
}

// An i32 addition is worked out as an address is, unless one operand comes from memory.
static void fold_into_addition(const struct root *root, const struct pexe_instruction *addition)
{
    bool has_member = is_member(root, addition, 0) || is_member(root, addition, 1);
    if (!has_member && fold_either_load(root, addition))
        return;
    struct room room = empty_address();
    take_room_for_addition(root->body, addition, &room);
    fold_term(root, pexe_operand(root->body, addition, 0), &room);
    fold_term(root, pexe_operand(root->body, addition, 1), &room);
}

static void fold_into_binary(const struct root *root, const struct pexe_instruction *binary)
{
    bool is_float = pexe_types[binary->type].is_float;
    bool may_divide = is_float && binary->detail == PEXE_SDIV;
    if (!is_whole_scalar(binary->type) || (is_division(binary) && !may_divide) ||
        pexe_hint_of(root->body, binary) != PEXE_NO_HINT)
        return;
    if (binary->detail == PEXE_ADD && binary->type == PEXE_I32)
        fold_into_addition(root, binary);
    else if (binary->detail != PEXE_OR || !fold_rotation(root, binary))
        fold_either_load(root, binary);
}

// A store takes the low bytes by itself, but a variable must hold them zero-extended.
static void fold_into_store(const struct root *root, const struct pexe_instruction *store)
{
    if (plan_alloca(root->plan, pexe_operand(root->body, store, 0)).kind == ALLOCA_VARIABLE)
        return;
    fold_address(root, store);
    const struct pexe_instruction *value = movable(root, pexe_operand(root->body, store, 1));
    if (value && value->opcode == PEXE_CAST && value->detail == PEXE_TRUNC)
        fold(root, value);
}

static void fold_into(const struct root *root, const struct pexe_instruction *user)
{
    switch (user->opcode) {
    case PEXE_BINARY: fold_into_binary(root, user); break;
    case PEXE_COMPARE: fold_into_comparison(root, user); break;
    case PEXE_LOAD: fold_address(root, user); break;
    case PEXE_STORE: fold_into_store(root, user); break;
    case PEXE_CAST:
        if (user->detail == PEXE_ZEXT || user->detail == PEXE_SEXT)
            fold_load(root, pexe_operand(root->body, user, 0));
        break;
    case PEXE_SELECT:
    case PEXE_BRANCH:
        if (user->operand_count > 0)
            fold_condition(root, pexe_operand(root->body, user, 0));
        break;
    case PEXE_ALLOCA:
        if (plan_alloca(root->plan, user->result).kind == ALLOCA_MEMBER &&
            suits_all_users(root->plan, user->result))
            fold(root, user);
        break;
    default: break;
    }
}

// Moves a mark back from the root until the instruction before it is a barrier.
static void find_barrier(const struct pexe_instruction **mark, const struct pexe_instruction *first,
                         const struct pexe_instruction *root,
                         bool (*is_barrier)(const struct pexe_instruction *))
{
    if (*mark <= root)
        return;
    for (*mark = root; *mark > first && !is_barrier(*mark - 1);)
        --*mark;
}

// Going backwards, every user is seen before its operands, so a folded instruction is never a root.
void fold_instructions(struct plan *plan)
{
    const struct pexe_body *body = &plan->body;
    for (uint32_t position = plan->loops.reachable_count; position-- > 0;) {
        const struct pexe_instruction *first = pexe_block_start(body, plan->loops.order[position]);
        const struct pexe_instruction *end = pexe_terminator(body, plan->loops.order[position]) + 1;
        struct root root = {plan, body, end, .after_calls = end, .after_effects = end};
        while (root.instruction > first) {
            const struct pexe_instruction *user = --root.instruction;
            if (user->type != PEXE_VOID && plan_is_folded(plan, user->result))
                continue;
            find_barrier(&root.after_calls, first, user, is_call);
            find_barrier(&root.after_effects, first, user, has_effect);
            fold_into(&root, user);
        }
    }
}

static void add_value(struct sum *sum, uint32_t value, unsigned shift)
{
    if (shift == 0 && sum->base == NO_VALUE) {
        sum->base = value;
        return;
    }
    assert(sum->index == NO_VALUE);
    sum->index = value;
    sum->shift = shift;
}

static void add_instruction(const struct plan *plan, struct sum *sum,
                            const struct pexe_instruction *instruction);

static void add_term(const struct plan *plan, struct sum *sum, uint32_t id, unsigned shift)
{
    if (!pexe_is_computed(&plan->body, id))
        sum->constant += (uint32_t)plan_constant_bits(plan, id) << shift;
    else if (plan_is_folded(plan, id))
        add_instruction(plan, sum, pexe_definition(&plan->body, id));
    else
        add_value(sum, id - plan->body.first_value_id, shift);
}

static void add_instruction(const struct plan *plan, struct sum *sum,
                            const struct pexe_instruction *instruction)
{
    const struct pexe_body *body = &plan->body;
    if (instruction->opcode == PEXE_ALLOCA) {
        add_value(sum, plan_extra_value(plan, GUEST_FRAME_ADDRESS), 0);
        sum->constant += plan_alloca(plan, instruction->result).offset;
    } else if (pexe_is_binary(instruction, PEXE_ADD)) {
        add_term(plan, sum, pexe_operand(body, instruction, 0), 0);
        add_term(plan, sum, pexe_operand(body, instruction, 1), 0);
    } else {
        assert(scaling_shift(body, instruction) > 0);
        add_term(plan, sum, pexe_operand(body, instruction, 0), scaling_shift(body, instruction));
    }
}

struct sum sum_of_value(const struct plan *plan, uint32_t id)
{
    struct sum sum = {.base = NO_VALUE, .index = NO_VALUE};
    add_term(plan, &sum, id, 0);
    return sum;
}

struct sum sum_of_instruction(const struct plan *plan, const struct pexe_instruction *instruction)
{
    struct sum sum = {.base = NO_VALUE, .index = NO_VALUE};
    add_instruction(plan, &sum, instruction);
    return sum;
}

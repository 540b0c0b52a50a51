#include "translator/baseline/generate/conditions.h"

static struct condition known_condition(bool holds)
{
    return (struct condition){holds ? CONDITION_ALWAYS : CONDITION_NEVER};
}

struct operand put_signed(struct generator *generator, enum pexe_type type, struct operand value,
                          unsigned spare)
{
    if (type >= PEXE_I32)
        return value;
    if (operand_is_constant(value))
        return constant_operand((uint32_t)pexe_sign_extend(type, (uint64_t)value.value));
    generator->set->extend(&generator->assembler, true, memory_size(type), PEXE_I32, spare, value);
    return register_operand(spare);
}

static bool compare_constants(enum pexe_predicate predicate, enum pexe_type type, uint64_t left,
                              uint64_t right)
{
    int64_t signed_left = pexe_sign_extend(type, left),
            signed_right = pexe_sign_extend(type, right);
    switch (predicate) {
    case PEXE_EQ: return left == right;
    case PEXE_NE: return left != right;
    case PEXE_UGT: return left > right;
    case PEXE_UGE: return left >= right;
    case PEXE_ULT: return left < right;
    case PEXE_ULE: return left <= right;
    case PEXE_SGT: return signed_left > signed_right;
    case PEXE_SGE: return signed_left >= signed_right;
    case PEXE_SLT: return signed_left < signed_right;
    default: return signed_left <= signed_right;
    }
}

static struct condition compare_integers(struct generator *generator, enum pexe_predicate predicate,
                                         enum pexe_type type, struct operand left,
                                         struct operand right)
{
    static const uint8_t mirrored[] = {
        [PEXE_EQ] = PEXE_EQ,   [PEXE_NE] = PEXE_NE,   [PEXE_UGT] = PEXE_ULT, [PEXE_UGE] = PEXE_ULE,
        [PEXE_ULT] = PEXE_UGT, [PEXE_ULE] = PEXE_UGE, [PEXE_SGT] = PEXE_SLT, [PEXE_SGE] = PEXE_SLE,
        [PEXE_SLT] = PEXE_SGT, [PEXE_SLE] = PEXE_SGE};
    if (operand_is_constant(left) && operand_is_constant(right))
        return known_condition(
            compare_constants(predicate, type, (uint64_t)left.value, (uint64_t)right.value));
    if (predicate >= PEXE_SGT) {
        left = put_signed(generator, type, left, generator->registers->result_scratch);
        right = put_signed(generator, type, right, generator->registers->address_scratch);
    }
    struct assembler *assembler = &generator->assembler;
    if (operand_is_constant(left))
        return generator->set->integer_compare(assembler, mirrored[predicate], machine_type(type),
                                               right, left);
    return generator->set->integer_compare(assembler, predicate, machine_type(type), left, right);
}

static struct condition compare_ordered(struct generator *generator, unsigned relations,
                                        enum pexe_type type, struct operand left,
                                        struct operand right)
{
    const unsigned unequal = PEXE_FLOAT_LESS | PEXE_FLOAT_GREATER;
    struct assembler *assembler = &generator->assembler;
    if (relations == 0)
        return known_condition(false);
    if ((relations & unequal) == PEXE_FLOAT_LESS)
        return generator->set->float_compare(assembler, relations ^ unequal, type, right, left);
    return generator->set->float_compare(assembler, relations, type, left, right);
}

struct condition put_compare(struct generator *generator, enum pexe_predicate predicate,
                             enum pexe_type type, struct operand left, struct operand right)
{
    if (predicate >= PEXE_FIRST_INTEGER_PREDICATE)
        return compare_integers(generator, predicate, type, left, right);
    if (predicate & PEXE_FLOAT_UNORDERED)
        return opposite_condition(
            compare_ordered(generator, predicate ^ PEXE_LAST_FLOAT_PREDICATE, type, left, right));
    return compare_ordered(generator, predicate, type, left, right);
}

struct condition put_test(struct generator *generator, enum pexe_type type, struct operand left,
                          struct operand right)
{
    if (!operand_is_constant(left))
        return generator->set->test_bits(&generator->assembler, machine_type(type), left, right);
    if (!operand_is_constant(right))
        return generator->set->test_bits(&generator->assembler, machine_type(type), right, left);
    return known_condition((left.value & right.value) != 0);
}

void put_condition(struct generator *generator, struct condition condition, unsigned result)
{
    if (condition.code >= CONDITION_ALWAYS)
        put_load(generator, 4, result, constant_operand(condition.code == CONDITION_ALWAYS));
    else
        generator->set->take_condition(&generator->assembler, condition, result);
}

static void replace_if(struct generator *generator, struct condition condition, unsigned size,
                       unsigned result, struct operand usual, struct operand replacement)
{
    struct label done = new_label(generator);
    put_load(generator, size, result, usual);
    put_branch(generator, opposite_condition(condition), done);
    put_load(generator, size, result, replacement);
    put_label(generator, done);
}

void put_select(struct generator *generator, struct condition condition, enum pexe_type type,
                unsigned result, struct operand if_true, struct operand if_false)
{
    unsigned size = held_size(type);
    if (condition.code >= CONDITION_ALWAYS)
        put_load(generator, size, result, condition.code == CONDITION_ALWAYS ? if_true : if_false);
    else if (!lives_in_float_register(type))
        generator->set->select(&generator->assembler, condition, machine_type(type), result,
                               if_true, if_false);
    else if (operand_is(if_true, result))
        replace_if(generator, opposite_condition(condition), size, result, if_true, if_false);
    else
        replace_if(generator, condition, size, result, if_false, if_true);
}

#include "translator/baseline/aarch64/aarch64.h"

enum {
    OPERATION_TEST = OPERATION_COUNT // an `and` that sets the flags
};

static const uint32_t register_forms[] = {
    [PEXE_ADD] = 0x0b000000,  [PEXE_SUB] = 0x4b000000,       [PEXE_MUL] = 0x1b007c00,
    [PEXE_UDIV] = 0x1ac00800, [PEXE_SDIV] = 0x1ac00c00,      [PEXE_UREM] = 0x1ac00800,
    [PEXE_SREM] = 0x1ac00c00, [PEXE_SHL] = 0x1ac02000,       [PEXE_LSHR] = 0x1ac02400,
    [PEXE_ASHR] = 0x1ac02800, [PEXE_AND] = 0x0a000000,       [PEXE_OR] = 0x2a000000,
    [PEXE_XOR] = 0x4a000000,  [OPERATION_TEST] = 0x6a000000,
};

// The fields of a logical instruction or of a move of bits: a rotation, and the highest bit.
static uint32_t bit_fields(unsigned size, unsigned rotation, unsigned highest)
{
    return (size == 8 ? 0x80400000 : 0) | rotation % (8 * size) << 16 | highest << 10;
}

// Of the patterns that these instructions can hold, this finds those with one run of ones.
static bool put_logical_immediate(struct assembler *assembler, unsigned operation, unsigned size,
                                  unsigned result, unsigned left, uint64_t mask)
{
    const uint32_t to_immediate_form = 0x18000000;
    if (size < 8)
        mask = (uint32_t)mask;
    unsigned length = (unsigned)__builtin_popcountll(mask);
    if (length == 0 || length == 8 * size)
        return false;
    unsigned start = (unsigned)__builtin_ctzll(mask);
    if (mask >> start != (UINT64_C(1) << length) - 1)
        return false;
    aarch64_encode(assembler,
                   (register_forms[operation] ^ to_immediate_form) |
                       bit_fields(size, 8 * size - start, length - 1),
                   result, left, 0);
    return true;
}

static void put_constant_shift(struct assembler *assembler, unsigned operation, unsigned size,
                               unsigned result, unsigned left, unsigned count)
{
    const uint32_t signed_move = 0x13000000, unsigned_move = 0x53000000, extract = 0x13800000;
    unsigned bits = 8 * size;
    count %= bits;
    if (operation == OPERATION_ROTATE_RIGHT)
        aarch64_encode(assembler, extract | bit_fields(size, 0, count), result, left, left);
    else if (operation == PEXE_SHL)
        aarch64_encode(assembler, unsigned_move | bit_fields(size, bits - count, bits - 1 - count),
                       result, left, 0);
    else
        aarch64_encode(assembler,
                       (operation == PEXE_ASHR ? signed_move : unsigned_move) |
                           bit_fields(size, count, bits - 1),
                       result, left, 0);
}

static bool put_immediate_form(struct assembler *assembler, unsigned operation, unsigned size,
                               unsigned result, unsigned left, uint64_t constant)
{
    switch (operation) {
    case PEXE_ADD:
        aarch64_add_constant(assembler, size, result, left, (int64_t)constant);
        return true;
    case PEXE_SUB:
        aarch64_add_constant(assembler, size, result, left, (int64_t)-constant);
        return true;
    case PEXE_SHL:
    case PEXE_LSHR:
    case PEXE_ASHR:
    case OPERATION_ROTATE_RIGHT:
        put_constant_shift(assembler, operation, size, result, left, (unsigned)constant);
        return true;
    case PEXE_AND:
    case PEXE_OR:
    case PEXE_XOR:
    case OPERATION_TEST:
        return put_logical_immediate(assembler, operation, size, result, left, constant);
    default: return false;
    }
}

void aarch64_integer_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                            unsigned result, struct operand left, struct operand right)
{
    unsigned size = held_size(type);
    unsigned first = aarch64_in_register(assembler, size, OWN_LEFT, left);
    if (operand_is_constant(right) &&
        put_immediate_form(assembler, operation, size, result, first, (uint64_t)right.value))
        return;
    unsigned second = aarch64_in_register(assembler, size, OWN_RIGHT, right);
    bool is_remainder = operation == PEXE_UREM || operation == PEXE_SREM;
    aarch64_encode(assembler, register_forms[operation] | wide_bit(size),
                   is_remainder ? OWN_ADDRESS : result, first, second);
    if (is_remainder) // msub
        aarch64_encode(assembler, 0x1b008000 | wide_bit(size) | first << 10, result, OWN_ADDRESS,
                       second);
}

bool aarch64_integer_unary(struct assembler *assembler, enum pexe_intrinsic intrinsic,
                           enum pexe_type type, unsigned result, struct operand source)
{
    const uint32_t reverse_bits = 0x5ac00000, count_leading_zeros = 0x5ac01000;
    unsigned size = held_size(type);
    if (intrinsic == PEXE_CTPOP) { // cnt and addv, on the bytes of a vector
        aarch64_move(assembler, size, register_operand(OWN_FLOAT), source);
        aarch64_encode(assembler, 0x0e205800, OWN_FLOAT, OWN_FLOAT, 0);
        aarch64_encode(assembler, 0x0e31b800, OWN_FLOAT, OWN_FLOAT, 0);
        aarch64_move(assembler, 4, register_operand(result), register_operand(OWN_FLOAT));
        return true;
    }
    unsigned number = aarch64_in_register(assembler, size, OWN_LEFT, source);
    if (intrinsic == PEXE_BSWAP) { // rev
        aarch64_encode(assembler, size == 8 ? 0xdac00c00 : 0x5ac00800, result, number, 0);
    } else if (intrinsic == PEXE_CTLZ) {
        aarch64_encode(assembler, count_leading_zeros | wide_bit(size), result, number, 0);
    } else {
        aarch64_encode(assembler, reverse_bits | wide_bit(size), result, number, 0);
        aarch64_encode(assembler, count_leading_zeros | wide_bit(size), result, result, 0);
    }
    return true;
}

struct condition aarch64_integer_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                         enum pexe_type type, struct operand left,
                                         struct operand right)
{
    static const uint8_t codes[] = {[PEXE_EQ] = EQUAL,    [PEXE_NE] = NOT_EQUAL,
                                    [PEXE_UGT] = HIGHER,  [PEXE_UGE] = HIGHER_OR_SAME,
                                    [PEXE_ULT] = LOWER,   [PEXE_ULE] = LOWER_OR_SAME,
                                    [PEXE_SGT] = GREATER, [PEXE_SGE] = GREATER_OR_EQUAL,
                                    [PEXE_SLT] = LESS,    [PEXE_SLE] = LESS_OR_EQUAL};
    unsigned size = held_size(type);
    unsigned first = aarch64_in_register(assembler, size, OWN_LEFT, left);
    if (operand_is_constant(right) && (uint64_t)right.value < 4096) // subs
        aarch64_encode(assembler, 0x71000000 | wide_bit(size) | (uint32_t)right.value << 10, ZERO,
                       first, 0);
    else
        aarch64_encode(assembler, 0x6b000000 | wide_bit(size), ZERO, first,
                       aarch64_in_register(assembler, size, OWN_RIGHT, right));
    return (struct condition){codes[predicate]};
}

struct condition aarch64_test_bits(struct assembler *assembler, enum pexe_type type,
                                   struct operand left, struct operand right)
{
    aarch64_integer_binary(assembler, OPERATION_TEST, type, ZERO, left, right);
    return (struct condition){NOT_EQUAL};
}

// csel
void aarch64_select(struct assembler *assembler, struct condition condition, enum pexe_type type,
                    unsigned result, struct operand if_true, struct operand if_false)
{
    unsigned size = held_size(type);
    unsigned first = aarch64_in_register(assembler, size, OWN_LEFT, if_true);
    unsigned second = aarch64_in_register(assembler, size, OWN_RIGHT, if_false);
    aarch64_encode(assembler, 0x1a800000 | wide_bit(size) | condition.code << 12, result, first,
                   second);
}

// csinc: zero if the opposite holds, and otherwise zero plus one.
void aarch64_take_condition(struct assembler *assembler, struct condition condition,
                            unsigned result)
{
    aarch64_encode(assembler, 0x1a800400 | opposite_condition(condition).code << 12, result, ZERO,
                   ZERO);
}

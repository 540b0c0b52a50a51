// Most instructions overwrite their left operand. So that is first copied to the result, or to a
// register of our own if the right operand still needs the result's.
#include "translator/baseline/x86_64/x86_64.h"

static unsigned work_register(unsigned result, struct operand left, struct operand right)
{
    return operand_uses(right, result) && !operand_is(left, result) ? OWN_GENERAL : result;
}

// Takes the opcode of the form with 32 bits of immediate. The form with 8 comes two after it.
static void encode_with_immediate(struct assembler *assembler, unsigned opcode, unsigned field,
                                  struct operand operand, int64_t immediate)
{
    bool is_short = (int32_t)immediate == (int8_t)immediate;
    x86_64_encode(assembler, is_short ? opcode + 2 : opcode, field, operand);
    assembler_put(assembler, (uint64_t)immediate, is_short ? 1 : 4);
}

void x86_64_arithmetic(struct assembler *assembler, enum x86_64_arithmetic operation, unsigned size,
                       struct operand left, struct operand right)
{
    unsigned width = wide_if(size == 8);
    if (operand_is_constant(right))
        encode_with_immediate(assembler, width | 0x81, operation, left, right.value);
    else if (operand_is_register(left))
        x86_64_encode(assembler, width | (8 * operation + 3), left.base, right);
    else
        x86_64_encode(assembler, width | (8 * operation + 1), right.base, left);
}

// `lea` and `imul` can put their result anywhere, for some operands.
static bool put_three_operand_form(struct assembler *assembler, unsigned operation, unsigned size,
                                   unsigned result, struct operand left, struct operand right)
{
    unsigned width = wide_if(size == 8);
    if (operation == PEXE_MUL && is_immediate(right, size)) {
        left = x86_64_load_if_constant(assembler, size, result, left);
        encode_with_immediate(assembler, width | 0x69, result, left, right.value);
        return true;
    }
    if (operation != PEXE_ADD || !operand_is_register(left) || left.base == result)
        return false;
    struct operand sum = native_operand(left.base, 0);
    if (is_immediate(right, size))
        x86_64_encode(assembler, width | 0x8d, result, offset_operand(sum, right.value));
    else if (operand_is_register(right))
        x86_64_encode(assembler, width | 0x8d, result, indexed_operand(sum, right.base, 0));
    else
        return false;
    return true;
}

static void put_arithmetic(struct assembler *assembler, unsigned operation, unsigned size,
                           unsigned result, struct operand left, struct operand right)
{
    static const uint8_t forms[] = {[PEXE_ADD] = X86_64_ADD,
                                    [PEXE_SUB] = X86_64_SUB,
                                    [PEXE_AND] = X86_64_AND,
                                    [PEXE_OR] = X86_64_OR,
                                    [PEXE_XOR] = X86_64_XOR};
    if (operation != PEXE_SUB && (operand_is(right, result) || operand_is_constant(left))) {
        struct operand first = right;
        right = left;
        left = first;
    }
    if (put_three_operand_form(assembler, operation, size, result, left, right))
        return;
    struct operand work = x86_64_load(assembler, size, work_register(result, left, right), left);
    if (!is_immediate(right, size))
        right = x86_64_load_if_constant(assembler, size, OWN_GENERAL, right);
    if (operation == PEXE_MUL)
        x86_64_encode(assembler, wide_if(size == 8) | ESCAPE_0F | 0xaf, work.base, right);
    else
        x86_64_arithmetic(assembler, forms[operation], size, work, right);
    x86_64_load(assembler, size, result, work);
}

// A variable count must be in %cl.
static void put_shift(struct assembler *assembler, unsigned operation, unsigned size,
                      unsigned result, struct operand left, struct operand count)
{
    static const uint8_t forms[] = {
        [PEXE_SHL] = 4, [PEXE_LSHR] = 5, [PEXE_ASHR] = 7, [OPERATION_ROTATE_RIGHT] = 1};
    unsigned width = wide_if(size == 8);
    if (operand_is_constant(count)) {
        struct operand work = x86_64_load(assembler, size, result, left);
        x86_64_encode(assembler, width | 0xc1, forms[operation], work);
        assembler_put(assembler, (uint64_t)count.value, 1);
        return;
    }
    unsigned number = result == RCX ? OWN_GENERAL : work_register(result, left, count);
    struct operand work = x86_64_load(assembler, size, number, left);
    x86_64_load(assembler, size, RCX, count);
    x86_64_encode(assembler, width | 0xd3, forms[operation], work);
    x86_64_load(assembler, size, result, work);
}

static void put_division(struct assembler *assembler, unsigned operation, unsigned size,
                         unsigned result, struct operand left, struct operand right)
{
    bool is_signed = operation == PEXE_SDIV || operation == PEXE_SREM;
    bool is_remainder = operation == PEXE_UREM || operation == PEXE_SREM;
    x86_64_load(assembler, size, RAX, left);
    if (operand_is_constant(right) || operand_uses(right, RDX))
        right = x86_64_load(assembler, size, RCX, right);
    if (is_signed) // cdq or cqo
        x86_64_encode_short(assembler, wide_if(size == 8) | 0x99, 0);
    else
        x86_64_arithmetic(assembler, X86_64_XOR, 4, register_operand(RDX), register_operand(RDX));
    x86_64_encode(assembler, wide_if(size == 8) | 0xf7, is_signed ? 7 : 6, right);
    x86_64_load(assembler, size, result, register_operand(is_remainder ? RDX : RAX));
}

void x86_64_integer_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                           unsigned result, struct operand left, struct operand right)
{
    unsigned size = held_size(type);
    if (operation >= PEXE_UDIV && operation <= PEXE_SREM)
        put_division(assembler, operation, size, result, left, right);
    else if ((operation >= PEXE_SHL && operation <= PEXE_ASHR) ||
             operation == OPERATION_ROTATE_RIGHT)
        put_shift(assembler, operation, size, result, left, right);
    else
        put_arithmetic(assembler, operation, size, result, left, right);
}

void x86_64_select(struct assembler *assembler, struct condition condition, enum pexe_type type,
                   unsigned result, struct operand if_true, struct operand if_false)
{
    unsigned size = held_size(type);
    if (operand_is(if_true, result)) {
        condition = opposite_condition(condition);
        if_true = if_false;
    } else {
        x86_64_load(assembler, size, result, if_false);
    }
    if_true = x86_64_load_if_constant(assembler, size, OWN_GENERAL, if_true);
    x86_64_encode(assembler, wide_if(size == 8) | ESCAPE_0F | (0x40 + condition.code), result,
                  if_true);
}

// `bsf` and `bsr` give the place of a bit, and set the zero flag if there is none. The number of
// zeros above a place is that place with its bits flipped.
static void put_zero_count(struct assembler *assembler, bool is_leading, enum pexe_type type,
                           unsigned result, struct operand source)
{
    unsigned bits = pexe_bits_of(type);
    x86_64_encode(assembler, wide_if(type == PEXE_I64) | ESCAPE_0F | (is_leading ? 0xbd : 0xbc),
                  OWN_GENERAL, source);
    x86_64_select(assembler, (struct condition){NOT_EQUAL}, PEXE_I32, result,
                  register_operand(OWN_GENERAL),
                  constant_operand(is_leading ? 2 * bits - 1 : bits));
    if (is_leading)
        x86_64_arithmetic(assembler, X86_64_XOR, 4, register_operand(result),
                          constant_operand(bits - 1));
}

bool x86_64_integer_unary(struct assembler *assembler, enum pexe_intrinsic intrinsic,
                          enum pexe_type type, unsigned result, struct operand source)
{
    unsigned size = held_size(type), width = wide_if(size == 8);
    if (intrinsic == PEXE_CTPOP && !(assembler->extensions & HAS_POPCNT))
        return false;
    source = x86_64_load_if_constant(assembler, size, result, source);
    if (intrinsic == PEXE_BSWAP)
        x86_64_encode_short(assembler, width | ESCAPE_0F | 0xc8,
                            x86_64_load(assembler, size, result, source).base);
    else if (intrinsic == PEXE_CTPOP)
        x86_64_encode(assembler, PREFIX_F3 | width | ESCAPE_0F | 0xb8, result, source);
    else
        put_zero_count(assembler, intrinsic == PEXE_CTLZ, type, result, source);
    return true;
}

// Gives a right operand that one instruction can take together with the left one.
static struct operand fit_right_operand(struct assembler *assembler, unsigned size,
                                        struct operand left, struct operand right)
{
    bool fits = operand_is_constant(right)
                    ? is_immediate(right, size)
                    : operand_is_register(left) || operand_is_register(right);
    return fits ? right : x86_64_load(assembler, size, OWN_GENERAL, right);
}

struct condition x86_64_test_bits(struct assembler *assembler, enum pexe_type type,
                                  struct operand left, struct operand right)
{
    unsigned size = held_size(type), width = wide_if(size == 8);
    right = fit_right_operand(assembler, size, left, right);
    if (operand_is_constant(right)) {
        x86_64_encode(assembler, width | 0xf7, 0, left);
        assembler_put(assembler, (uint64_t)right.value, 4);
    } else if (operand_is_register(right)) {
        x86_64_encode(assembler, width | 0x85, right.base, left);
    } else {
        x86_64_encode(assembler, width | 0x85, left.base, right);
    }
    return (struct condition){NOT_EQUAL};
}

struct condition x86_64_integer_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                        enum pexe_type type, struct operand left,
                                        struct operand right)
{
    static const uint8_t codes[] = {[PEXE_EQ] = EQUAL,    [PEXE_NE] = NOT_EQUAL,
                                    [PEXE_UGT] = ABOVE,   [PEXE_UGE] = ABOVE_OR_EQUAL,
                                    [PEXE_ULT] = BELOW,   [PEXE_ULE] = BELOW_OR_EQUAL,
                                    [PEXE_SGT] = GREATER, [PEXE_SGE] = GREATER_OR_EQUAL,
                                    [PEXE_SLT] = LESS,    [PEXE_SLE] = LESS_OR_EQUAL};
    unsigned size = held_size(type);
    // Testing a register against itself sets the flags as comparing it with zero does.
    if (operand_is_register(left) && operand_is_constant(right) && right.value == 0)
        x86_64_test_bits(assembler, type, left, left);
    else
        x86_64_arithmetic(assembler, X86_64_CMP, size, left,
                          fit_right_operand(assembler, size, left, right));
    return (struct condition){codes[predicate]};
}

void x86_64_take_condition(struct assembler *assembler, struct condition condition, unsigned result)
{
    struct operand byte = register_operand(OWN_GENERAL);
    x86_64_encode(assembler, ESCAPE_0F | (0x90 + condition.code), 0, byte);
    x86_64_extend(assembler, false, 1, PEXE_I32, result, byte);
}

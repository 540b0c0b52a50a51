// Operations on integers. Most compute in lanes of twice the width, where nothing overflows.
#include "pexe/operations/definitions.h"

#include "pexe/types.h"

static term widen(struct formula *formula, enum signedness signedness, term value)
{
    enum pexe_type wider =
        pexe_integer_type(2 * (uint64_t)shape_lane_bits(shape_of(formula, value)));
    return formula_cast(formula, signedness == SIGNED ? PEXE_SEXT : PEXE_ZEXT, value, wider);
}

static term halve_width(struct formula *formula, term value)
{
    enum pexe_type narrower = pexe_integer_type(shape_lane_bits(shape_of(formula, value)) / 2);
    return formula_cast(formula, PEXE_TRUNC, value, narrower);
}

// From a signed value to the nearest that has half its width.
static term saturate(struct formula *formula, enum signedness signedness, term value)
{
    int64_t range = INT64_C(1) << shape_lane_bits(shape_of(formula, value)) / 2;
    int64_t lowest = signedness == SIGNED ? -range / 2 : 0;
    value = formula_limit(formula, PEXE_SLT, value, lowest + range - 1);
    return halve_width(formula, formula_limit(formula, PEXE_SGT, value, lowest));
}

// Applies an operation to the first two operands, widened.
static term compute_widely(struct formula *formula, enum pexe_binary_operation operation,
                           enum signedness signedness, const struct request *request)
{
    return formula_binary(formula, operation, widen(formula, signedness, request->operands[0]),
                          widen(formula, signedness, request->operands[1]));
}

// Lanes 0, 2, 4 and so on, or else 1, 3, 5.
static term every_other(struct formula *formula, term vector, unsigned start)
{
    return formula_slice(formula, vector, start, 2, shape_of(formula, vector).lanes / 2);
}

static term add_neighbours_widely(struct formula *formula, enum signedness signedness, term vector)
{
    return formula_binary(formula, PEXE_ADD,
                          widen(formula, signedness, every_other(formula, vector, 0)),
                          widen(formula, signedness, every_other(formula, vector, 1)));
}

// The variant of these two is PEXE_ADD or PEXE_SUB.
term define_signed_saturating(struct formula *formula, const struct request *request)
{
    enum pexe_binary_operation operation = (enum pexe_binary_operation)request->variant;
    return saturate(formula, SIGNED, compute_widely(formula, operation, SIGNED, request));
}

term define_unsigned_saturating(struct formula *formula, const struct request *request)
{
    enum pexe_binary_operation operation = (enum pexe_binary_operation)request->variant;
    return saturate(formula, UNSIGNED, compute_widely(formula, operation, UNSIGNED, request));
}

// Adds the bits of each byte in pairs, then in fours, then all.
term define_count_ones(struct formula *formula, const struct request *request)
{
    static const int64_t masks[] = {0x55, 0x33, 0x0f};
    term sums = request->operands[0];
    for (unsigned step = 0; step < COUNT_OF(masks); step++) {
        term upper = formula_binary_constant(formula, PEXE_LSHR, sums, 1 << step);
        sums = formula_binary(formula, PEXE_ADD,
                              formula_binary_constant(formula, PEXE_AND, sums, masks[step]),
                              formula_binary_constant(formula, PEXE_AND, upper, masks[step]));
    }
    return sums;
}

// Unsigned, and rounded up.
term define_average(struct formula *formula, const struct request *request)
{
    term sum = compute_widely(formula, PEXE_ADD, UNSIGNED, request);
    sum = formula_binary_constant(formula, PEXE_ADD, sum, 1);
    return halve_width(formula, formula_binary_constant(formula, PEXE_LSHR, sum, 1));
}

// The variant of these two is the result's signedness.
term define_narrow(struct formula *formula, const struct request *request)
{
    enum signedness signedness = (enum signedness)request->variant;
    return formula_join(formula, saturate(formula, signedness, request->operands[0]),
                        saturate(formula, signedness, request->operands[1]));
}

term define_multiply_high(struct formula *formula, const struct request *request)
{
    term product = compute_widely(formula, PEXE_MUL, (enum signedness)request->variant, request);
    return halve_width(formula, formula_binary_constant(formula, PEXE_LSHR, product, 16));
}

// The rounded product of numbers with 15 bits after the point. Only -1 times -1 overflows, and the
// variant says whether that saturates.
term define_multiply_fractions(struct formula *formula, const struct request *request)
{
    term product = compute_widely(formula, PEXE_MUL, SIGNED, request);
    product = formula_binary_constant(formula, PEXE_ADD, product, 1 << 14);
    product = formula_binary_constant(formula, PEXE_ASHR, product, 15);
    return request->variant ? saturate(formula, SIGNED, product) : halve_width(formula, product);
}

// The same, but rounded down, and always saturated. It is made of both halves of the product, since
// x86 has an instruction for each.
term define_multiply_doubled(struct formula *formula, const struct request *request)
{
    term product = compute_widely(formula, PEXE_MUL, SIGNED, request);
    term high = halve_width(formula, formula_binary_constant(formula, PEXE_LSHR, product, 16));
    term low = formula_binary(formula, PEXE_MUL, request->operands[0], request->operands[1]);
    term result =
        formula_binary(formula, PEXE_OR, formula_binary_constant(formula, PEXE_SHL, high, 1),
                       formula_binary_constant(formula, PEXE_LSHR, low, 15));
    term overflows = formula_compare_constant(formula, PEXE_EQ, high, 1 << 14);
    return formula_binary(formula, PEXE_XOR, result,
                          formula_cast(formula, PEXE_SEXT, overflows, PEXE_I16));
}

term define_dot_words(struct formula *formula, const struct request *request)
{
    term products = compute_widely(formula, PEXE_MUL, SIGNED, request);
    return formula_binary(formula, PEXE_ADD, every_other(formula, products, 0),
                          every_other(formula, products, 1));
}

// Unsigned bytes times signed ones. The sum of two neighbouring products saturates.
term define_dot_bytes(struct formula *formula, const struct request *request)
{
    term products =
        formula_binary(formula, PEXE_MUL, widen(formula, UNSIGNED, request->operands[0]),
                       widen(formula, SIGNED, request->operands[1]));
    return saturate(formula, SIGNED, add_neighbours_widely(formula, SIGNED, products));
}

// The absolute differences of unsigned bytes, summed in groups of eight.
term define_sum_differences(struct formula *formula, const struct request *request)
{
    term left = request->operands[0], right = request->operands[1];
    term sums = formula_binary(formula, PEXE_SUB, formula_extreme(formula, PEXE_UGT, left, right),
                               formula_extreme(formula, PEXE_ULT, left, right));
    while (shape_of(formula, sums).lanes > 2)
        sums = add_neighbours_widely(formula, UNSIGNED, sums);
    return sums;
}

// The first operand, times -1, 0 or 1 as the second is negative, zero or positive.
term define_apply_sign(struct formula *formula, const struct request *request)
{
    term sign = formula_limit(formula, PEXE_SLT, request->operands[1], 1);
    sign = formula_limit(formula, PEXE_SGT, sign, -1);
    return formula_binary(formula, PEXE_MUL, request->operands[0], sign);
}

// Shifts every lane by the low 64 bits of the second operand, which may move all bits out. The
// variant is the shift.
term define_shift_all(struct formula *formula, const struct request *request)
{
    struct shape shape = request->operation->from;
    term counts = formula_cast(formula, PEXE_BITCAST, request->operands[1], PEXE_I64);
    term count = formula_slice(formula, counts, 0, 0, 1);
    term limited = formula_limit(formula, PEXE_ULT, count, shape_lane_bits(shape) - 1);
    limited = formula_cast(formula, PEXE_TRUNC, limited, shape.element);
    term result =
        formula_binary(formula, (enum pexe_binary_operation)request->variant, request->operands[0],
                       formula_slice(formula, limited, 0, 0, shape.lanes));
    if (request->variant == PEXE_ASHR)
        return result;
    term fits = formula_compare_constant(formula, PEXE_ULT, count, shape_lane_bits(shape));
    return formula_select(formula, formula_slice(formula, fits, 0, 0, shape.lanes), result,
                          formula_constant(formula, shape, 0));
}

// The variant is PEXE_ADD, or the predicate that picks the winner. A narrow result is
// zero-extended.
term define_reduction(struct formula *formula, const struct request *request)
{
    term vector = request->operands[0], result = formula_extract(formula, vector, 0);
    for (unsigned index = 1; index < request->operation->from.lanes; index++) {
        term lane = formula_extract(formula, vector, index);
        result =
            request->variant == PEXE_ADD
                ? formula_binary(formula, PEXE_ADD, result, lane)
                : formula_extreme(formula, (enum pexe_predicate)request->variant, result, lane);
    }
    bool is_narrow = shape_lane_bits(request->operation->from) < 32;
    return is_narrow ? formula_cast(formula, PEXE_ZEXT, result, PEXE_I32) : result;
}

// Each byte of the second operand picks a byte of the first by its low four bits. The variant has
// the bits of an index that give zero instead.
term define_look_up(struct formula *formula, const struct request *request)
{
    term words = formula_cast(formula, PEXE_BITCAST, request->operands[0], PEXE_I64);
    term index = request->operands[1];
    term is_low = formula_compare_constant(formula, PEXE_EQ,
                                           formula_binary_constant(formula, PEXE_AND, index, 8), 0);
    term word = formula_select(formula, is_low, formula_slice(formula, words, 0, 0, 16),
                               formula_slice(formula, words, 1, 0, 16));
    term offset = formula_cast(formula, PEXE_ZEXT,
                               formula_binary_constant(formula, PEXE_AND, index, 7), PEXE_I64);
    word = formula_binary(formula, PEXE_LSHR, word,
                          formula_binary_constant(formula, PEXE_SHL, offset, 3));
    term is_kept = formula_compare_constant(
        formula, PEXE_EQ, formula_binary_constant(formula, PEXE_AND, index, request->variant), 0);
    return formula_select(formula, is_kept, formula_cast(formula, PEXE_TRUNC, word, PEXE_I8),
                          formula_constant(formula, shape_of(formula, index), 0));
}

// Feeds the low bits of the second operand to the checksum in the first. The variant is how many.
term define_crc32c(struct formula *formula, const struct request *request)
{
    const int64_t castagnoli_polynomial = 0x82f63b78;
    term data = formula_binary_constant(formula, PEXE_AND, request->operands[1],
                                        (int64_t)(UINT64_MAX >> (64 - request->variant)));
    term sum = formula_binary_constant(formula, PEXE_AND, request->operands[0], UINT32_MAX);
    sum = formula_binary(formula, PEXE_XOR, sum, data);
    for (int bit = 0; bit < request->variant; bit++) {
        term lowest = formula_binary_constant(formula, PEXE_AND, sum, 1);
        sum = formula_binary(
            formula, PEXE_XOR, formula_binary_constant(formula, PEXE_LSHR, sum, 1),
            formula_binary_constant(formula, PEXE_MUL, lowest, castagnoli_polynomial));
    }
    return sum;
}

struct wide wide_sum(struct formula *formula, enum pexe_binary_operation add_or_sub,
                     struct wide left, struct wide right)
{
    term low = formula_binary(formula, add_or_sub, left.low, right.low);
    term wraps =
        formula_compare(formula, PEXE_ULT, add_or_sub == PEXE_ADD ? low : left.low, right.low);
    term high = formula_binary(formula, add_or_sub, left.high, right.high);
    term carry = formula_cast(formula, PEXE_ZEXT, wraps, PEXE_I64);
    return (struct wide){low, formula_binary(formula, add_or_sub, high, carry)};
}

static term low_half(struct formula *formula, term word)
{
    return formula_binary_constant(formula, PEXE_AND, word, UINT32_MAX);
}

static term high_half(struct formula *formula, term word)
{
    return formula_binary_constant(formula, PEXE_LSHR, word, 32);
}

static term multiply_add(struct formula *formula, term left, term right, term addend)
{
    return formula_binary(formula, PEXE_ADD, formula_binary(formula, PEXE_MUL, left, right),
                          addend);
}

// Unsigned. The high word comes from four products of halves.
struct wide wide_product(struct formula *formula, term left, term right)
{
    term left_low = low_half(formula, left), left_high = high_half(formula, left);
    term right_low = low_half(formula, right), right_high = high_half(formula, right);
    term lowest = formula_binary(formula, PEXE_MUL, left_low, right_low);
    term first = multiply_add(formula, left_high, right_low, high_half(formula, lowest));
    term second = multiply_add(formula, left_low, right_high, low_half(formula, first));
    term high = multiply_add(formula, left_high, right_high, high_half(formula, first));
    return (struct wide){formula_binary(formula, PEXE_MUL, left, right),
                         formula_binary(formula, PEXE_ADD, high, high_half(formula, second))};
}

// The operands are the words of two numbers, low first. The variant is PEXE_ADD or PEXE_SUB.
term define_wide_sum(struct formula *formula, const struct request *request)
{
    const term *words = request->operands;
    struct wide sum =
        wide_sum(formula, (enum pexe_binary_operation)request->variant,
                 (struct wide){words[0], words[1]}, (struct wide){words[2], words[3]});
    return request->operation->part == 0 ? sum.low : sum.high;
}

// A negative factor is 2^64 less than its bits say, so the other one comes off the high word.
static term correct_for_sign(struct formula *formula, term high, term factor, term other)
{
    term sign = formula_binary_constant(formula, PEXE_ASHR, factor, 63);
    return formula_binary(formula, PEXE_SUB, high, formula_binary(formula, PEXE_AND, sign, other));
}

// The variant is the signedness.
term define_wide_product(struct formula *formula, const struct request *request)
{
    term left = request->operands[0], right = request->operands[1];
    struct wide product = wide_product(formula, left, right);
    if (request->variant == SIGNED) {
        product.high = correct_for_sign(formula, product.high, left, right);
        product.high = correct_for_sign(formula, product.high, right, left);
    }
    return request->operation->part == 0 ? product.low : product.high;
}

// Fused multiply-add, rounded once, from operations that every processor has.
//
// Floats are computed in double. Doubles are computed in 128-bit integers. Both ways lose some low
// bits before the last rounding, and both keep a *sticky bit* for them: the lowest bit that is left
// is set if anything was lost, so that an inexact value is never taken for a tie.
#include "pexe/operations/definitions.h"

enum {
    FRACTION_BITS = 52,
    TOP_EXPONENT = 0x7ff,  // the field of an infinity or a NaN
    LOWEST_PLACE = -1074,  // the smallest double is 2 to this power
    ROUNDING_BITS = 2,     // below the last place: a half, and the sticky bit
    FACTOR_SHIFT = 10,     // puts a product's top bit at 124 or 125
    ADDEND_SHIFT = 64 + 9, // puts the addend's at 125
};

static term constant_like(struct formula *formula, term model, int64_t value)
{
    return formula_constant(formula, shape_of(formula, model), value);
}

static term one_unless_zero(struct formula *formula, term word)
{
    return formula_cast(formula, PEXE_ZEXT, formula_compare_constant(formula, PEXE_NE, word, 0),
                        PEXE_I64);
}

// The product is exact, and Knuth's two-sum gives the error of the sum.
static term fuse_floats(struct formula *formula, const term *operands)
{
    term product = formula_binary(formula, PEXE_MUL,
                                  formula_cast(formula, PEXE_FPEXT, operands[0], PEXE_DOUBLE),
                                  formula_cast(formula, PEXE_FPEXT, operands[1], PEXE_DOUBLE));
    term addend = formula_cast(formula, PEXE_FPEXT, operands[2], PEXE_DOUBLE);
    term sum = formula_binary(formula, PEXE_ADD, product, addend);
    term from_addend = formula_binary(formula, PEXE_SUB, sum, product);
    term from_product = formula_binary(formula, PEXE_SUB, sum, from_addend);
    term error =
        formula_binary(formula, PEXE_ADD, formula_binary(formula, PEXE_SUB, product, from_product),
                       formula_binary(formula, PEXE_SUB, addend, from_addend));

    // If the signs differ the sum was rounded away from zero, so it first steps back.
    term bits = formula_to_bits(formula, sum);
    term signs = formula_binary(formula, PEXE_XOR, bits, formula_to_bits(formula, error));
    term sticky = formula_binary(formula, PEXE_ADD, bits,
                                 formula_binary_constant(formula, PEXE_ASHR, signs, 63));
    sticky = formula_binary_constant(formula, PEXE_OR, sticky, 1);
    term is_inexact =
        formula_compare_constant(formula, PEXE_FLOAT_LESS | PEXE_FLOAT_GREATER, error, 0);
    bits = formula_select(formula, is_inexact, sticky, bits);
    return formula_cast(formula, PEXE_FPTRUNC,
                        formula_cast(formula, PEXE_BITCAST, bits, PEXE_DOUBLE), PEXE_FLOAT);
}

// The value digits * 2^place, with the top bit of `sign` as its sign.
struct number {
    struct wide digits;
    term place, sign;
};

static term exponent_field(struct formula *formula, term real)
{
    term bits = formula_to_bits(formula, real);
    return formula_binary_constant(formula, PEXE_AND,
                                   formula_binary_constant(formula, PEXE_LSHR, bits, FRACTION_BITS),
                                   TOP_EXPONENT);
}

// Gives 53 digits, moved up by `shift` bits. They are all in the low word or all in the high one.
static struct number unpack(struct formula *formula, term real, int shift)
{
    const int64_t leading_one = INT64_C(1) << FRACTION_BITS;
    term is_subnormal =
        formula_compare_constant(formula, PEXE_EQ, exponent_field(formula, real), 0);
    term scaled = formula_binary(formula, PEXE_MUL, real,
                                 formula_real(formula, shape_of(formula, real), 0x1p64));
    term normal = formula_select(formula, is_subnormal, scaled, real);
    term bits = formula_to_bits(formula, normal);

    term word = formula_binary_constant(formula, PEXE_AND, bits, leading_one - 1);
    word = formula_binary_constant(formula, PEXE_OR, word, leading_one);
    word = formula_binary_constant(formula, PEXE_SHL, word, shift % 64);
    term zero = constant_like(formula, word, 0);
    term place = formula_binary_constant(formula, PEXE_ADD, exponent_field(formula, normal),
                                         LOWEST_PLACE - 1 - shift);
    place = formula_select(formula, is_subnormal,
                           formula_binary_constant(formula, PEXE_SUB, place, 64), place);
    return (struct number){shift < 64 ? (struct wide){word, zero} : (struct wide){zero, word},
                           place, bits};
}

static struct wide select_wide(struct formula *formula, term condition, struct wide if_true,
                               struct wide if_false)
{
    return (struct wide){formula_select(formula, condition, if_true.low, if_false.low),
                         formula_select(formula, condition, if_true.high, if_false.high)};
}

static struct number select_number(struct formula *formula, term condition, struct number if_true,
                                   struct number if_false)
{
    return (struct number){select_wide(formula, condition, if_true.digits, if_false.digits),
                           formula_select(formula, condition, if_true.place, if_false.place),
                           formula_select(formula, condition, if_true.sign, if_false.sign)};
}

// The bits that leave a word when it is shifted right by 0 to 63, at the top of another.
static term shifted_out(struct formula *formula, term word, term count)
{
    return formula_binary(formula, PEXE_SHL, formula_binary_constant(formula, PEXE_SHL, word, 1),
                          formula_binary_constant(formula, PEXE_XOR, count, 63));
}

// By any unsigned count, with a sticky bit. The value's top bit is clear.
static struct wide shift_right(struct formula *formula, struct wide value, term count)
{
    count = formula_limit(formula, PEXE_ULT, count, 127);
    term is_far = formula_compare_constant(formula, PEXE_UGE, count, 64);
    term zero = constant_like(formula, count, 0);
    term lost = formula_select(formula, is_far, value.low, zero);
    value = select_wide(formula, is_far, (struct wide){value.high, zero}, value);

    count = formula_binary_constant(formula, PEXE_AND, count, 63);
    lost = formula_binary(formula, PEXE_OR, lost, shifted_out(formula, value.low, count));
    term low =
        formula_binary(formula, PEXE_OR, formula_binary(formula, PEXE_LSHR, value.low, count),
                       shifted_out(formula, value.high, count));
    return (struct wide){formula_binary(formula, PEXE_OR, low, one_unless_zero(formula, lost)),
                         formula_binary(formula, PEXE_LSHR, value.high, count)};
}

// Both numbers end in at least 20 zeros. So if aligning them loses anything, one is far smaller,
// little cancels, and the sticky bit stays far below the bits that decide the rounding.
static struct number add_numbers(struct formula *formula, struct number left, struct number right)
{
    term is_left_higher = formula_compare(formula, PEXE_SGT, left.place, right.place);
    struct number upper = select_number(formula, is_left_higher, left, right);
    struct number lower = select_number(formula, is_left_higher, right, left);
    struct wide aligned = shift_right(formula, lower.digits,
                                      formula_binary(formula, PEXE_SUB, upper.place, lower.place));
    term signs_differ = formula_compare_constant(
        formula, PEXE_SLT, formula_binary(formula, PEXE_XOR, left.sign, right.sign), 0);
    struct number sum = upper, reversed = upper;
    sum.digits =
        select_wide(formula, signs_differ, wide_sum(formula, PEXE_SUB, upper.digits, aligned),
                    wide_sum(formula, PEXE_ADD, upper.digits, aligned));
    reversed.digits = wide_sum(formula, PEXE_SUB, aligned, upper.digits);
    reversed.sign = lower.sign;
    return select_number(formula, formula_compare_constant(formula, PEXE_SLT, sum.digits.high, 0),
                         reversed, sum);
}

// Reads the position of the top bit from the exponent of a conversion. The bit below the top one is
// cleared first, so that the conversion cannot round up to the next power of two.
static term count_digits(struct formula *formula, struct wide value)
{
    const int64_t exponent_of_half = 1022;
    term is_short = formula_compare_constant(formula, PEXE_EQ, value.high, 0);
    term word = formula_select(formula, is_short, value.low, value.high);
    term below = formula_binary_constant(formula, PEXE_LSHR, word, 1);
    word = formula_binary(formula, PEXE_AND, word,
                          formula_binary_constant(formula, PEXE_XOR, below, -1));
    term exponent = exponent_field(formula, formula_cast(formula, PEXE_UITOFP, word, PEXE_DOUBLE));
    term count = formula_binary_constant(formula, PEXE_SUB, exponent, exponent_of_half);
    return formula_select(formula, is_short, count,
                          formula_binary_constant(formula, PEXE_ADD, count, 64));
}

// Returns the bits of the nearest double.
static term round_number(struct formula *formula, struct number number)
{
    const int64_t lowest = LOWEST_PLACE - ROUNDING_BITS;
    term excess = formula_binary_constant(formula, PEXE_SUB, count_digits(formula, number.digits),
                                          FRACTION_BITS + 1 + ROUNDING_BITS);
    term place = formula_binary(formula, PEXE_ADD, number.place, excess);
    place = formula_limit(formula, PEXE_SGT, place, lowest); // a subnormal keeps fewer digits
    term down = formula_binary(formula, PEXE_SUB, place, number.place);
    term up = formula_binary_constant(formula, PEXE_AND,
                                      formula_binary(formula, PEXE_SUB, number.place, place), 63);
    term digits = formula_select(formula, formula_compare_constant(formula, PEXE_SLT, down, 0),
                                 formula_binary(formula, PEXE_SHL, number.digits.low, up),
                                 shift_right(formula, number.digits, down).low);

    // Adding 1, and 1 more if the last digit is odd, carries into it just when rounding goes up.
    term odd = formula_binary_constant(
        formula, PEXE_AND, formula_binary_constant(formula, PEXE_LSHR, digits, ROUNDING_BITS), 1);
    digits = formula_binary(formula, PEXE_ADD, digits,
                            formula_binary_constant(formula, PEXE_ADD, odd, 1));
    digits = formula_binary_constant(formula, PEXE_LSHR, digits, ROUNDING_BITS);

    // The leading one of the digits adds itself to the exponent.
    term exponent = formula_binary_constant(formula, PEXE_SUB, place, lowest);
    exponent = formula_limit(formula, PEXE_SLT, exponent, TOP_EXPONENT - 1);
    term bits = formula_binary(formula, PEXE_ADD, digits,
                               formula_binary_constant(formula, PEXE_SHL, exponent, FRACTION_BITS));
    bits = formula_limit(formula, PEXE_ULT, bits, (int64_t)TOP_EXPONENT << FRACTION_BITS);
    bits = formula_binary(formula, PEXE_OR, bits,
                          formula_binary_constant(formula, PEXE_AND, number.sign, INT64_MIN));
    term any_digit = formula_binary(formula, PEXE_OR, number.digits.low, number.digits.high);
    return formula_select(formula, formula_compare_constant(formula, PEXE_EQ, any_digit, 0),
                          any_digit, bits);
}

// Neither zero, infinite nor a NaN.
static term is_ordinary(struct formula *formula, term real)
{
    return formula_binary(
        formula, PEXE_AND,
        formula_compare_constant(formula, PEXE_FLOAT_LESS | PEXE_FLOAT_GREATER, real, 0),
        formula_compare_constant(formula, PEXE_NE, exponent_field(formula, real), TOP_EXPONENT));
}

static term fuse_doubles(struct formula *formula, term left, term right, term addend)
{
    struct number first = unpack(formula, left, FACTOR_SHIFT);
    struct number second = unpack(formula, right, FACTOR_SHIFT);
    struct number product = {wide_product(formula, first.digits.low, second.digits.low),
                             formula_binary(formula, PEXE_ADD, first.place, second.place),
                             formula_binary(formula, PEXE_XOR, first.sign, second.sign)};
    struct number sum = add_numbers(formula, product, unpack(formula, addend, ADDEND_SHIFT));
    term result = formula_cast(formula, PEXE_BITCAST, round_number(formula, sum), PEXE_DOUBLE);

    // With ordinary factors, an addend of zero changes nothing, and an infinity or a NaN wins even
    // if the product would overflow. With any other factor the product is exact.
    term rounded = formula_binary(formula, PEXE_MUL, left, right);
    term special =
        formula_select(formula, formula_compare_constant(formula, PEXE_FLOAT_EQUAL, addend, 0),
                       rounded, formula_binary(formula, PEXE_ADD, addend, left));
    result = formula_select(formula, is_ordinary(formula, addend), result, special);
    term are_ordinary =
        formula_binary(formula, PEXE_AND, is_ordinary(formula, left), is_ordinary(formula, right));
    return formula_select(formula, are_ordinary, result,
                          formula_binary(formula, PEXE_ADD, rounded, addend));
}

term define_fma(struct formula *formula, const struct request *request)
{
    const term *operands = request->operands;
    return request->operation->from.element == PEXE_FLOAT
               ? fuse_floats(formula, operands)
               : fuse_doubles(formula, operands[0], operands[1], operands[2]);
}

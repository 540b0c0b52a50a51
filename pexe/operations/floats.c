// Operations on floats. A pexe always rounds to nearest, and has no exception flags.
#include "pexe/operations/definitions.h"

static int64_t sign_bit(struct shape shape)
{
    return (int64_t)(UINT64_C(1) << (shape_lane_bits(shape) - 1));
}

static term change_bits(struct formula *formula, enum pexe_binary_operation operation, term value,
                        term mask)
{
    term bits = formula_binary(formula, operation, formula_to_bits(formula, value), mask);
    return formula_cast(formula, PEXE_BITCAST, bits, shape_of(formula, value).element);
}

static term compare_real(struct formula *formula, enum pexe_predicate predicate, term left,
                         double right)
{
    return formula_compare(formula, predicate, left,
                           formula_real(formula, shape_of(formula, left), right));
}

static term add_real(struct formula *formula, term left, double right)
{
    return formula_binary(formula, PEXE_ADD, left,
                          formula_real(formula, shape_of(formula, left), right));
}

term define_square_root(struct formula *formula, const struct request *request)
{
    return formula_append(
        formula,
        (struct step){STEP_SQUARE_ROOT, request->operation->from, 0, 1, {request->operands[0]}});
}

// The variant is the relation in which the winner stands to the loser. A NaN always wins, and -0.0
// is less than 0.0.
term define_extreme(struct formula *formula, const struct request *request)
{
    enum pexe_predicate relation = (enum pexe_predicate)request->variant;
    term left = request->operands[0], right = request->operands[1];
    // These are the same but for zeros of both signs, and NaNs.
    term first = formula_extreme(formula, relation, left, right);
    term second = formula_extreme(formula, relation, right, left);
    term best = change_bits(formula, relation == PEXE_FLOAT_LESS ? PEXE_OR : PEXE_AND, first,
                            formula_to_bits(formula, second));
    return formula_select(formula, formula_compare(formula, PEXE_FLOAT_UNORDERED, left, right),
                          formula_binary(formula, PEXE_ADD, left, right), best);
}

// Adds `step` to `rounded` where it stands in that relation to `exact`.
static term correct(struct formula *formula, term rounded, enum pexe_predicate relation, term exact,
                    double step)
{
    return formula_select(formula, formula_compare(formula, relation, rounded, exact),
                          add_real(formula, rounded, step), rounded);
}

// From `limit` up every float is an integer, so adding that and taking it away rounds to even.
static term round_float(struct formula *formula, enum direction direction, term value)
{
    struct shape shape = shape_of(formula, value);
    double limit = shape.element == PEXE_FLOAT ? 0x1p23 : 0x1p52;
    term sign = formula_binary_constant(formula, PEXE_AND, formula_to_bits(formula, value),
                                        sign_bit(shape));
    term size = change_bits(formula, PEXE_XOR, value, sign);
    term result = add_real(formula, add_real(formula, size, limit), -limit);
    if (direction == TOWARD_ZERO)
        result = correct(formula, result, PEXE_FLOAT_GREATER, size, -1);
    result = change_bits(formula, PEXE_OR, result, sign);
    if (direction == DOWNWARD)
        result = correct(formula, result, PEXE_FLOAT_GREATER, value, -1);
    if (direction == UPWARD) { // -1 + 1 would lose the sign
        result = correct(formula, result, PEXE_FLOAT_LESS, value, 1);
        result = change_bits(formula, PEXE_OR, result, sign);
    }
    term is_whole = compare_real(formula, PEXE_FLOAT_GREATER | PEXE_FLOAT_EQUAL, size, limit);
    return formula_select(formula, is_whole, value, result);
}

// The variant is the direction.
term define_round(struct formula *formula, const struct request *request)
{
    return round_float(formula, (enum direction)request->variant, request->operands[0]);
}

// As a pexe's own conversions: a NaN gives 0. The variant is PEXE_FPTOSI or PEXE_FPTOUI.
term define_saturating_conversion(struct formula *formula, const struct request *request)
{
    term value = request->operands[0];
    struct shape to = {request->operation->to.element, request->operation->from.lanes};
    if (shape_is_float(to) || to.element == PEXE_I1)
        return NO_TERM;
    bool is_signed = request->variant == PEXE_FPTOSI;
    double half = (double)(uint64_t)sign_bit(to);
    int64_t lowest = is_signed ? sign_bit(to) : 0;
    term is_low = compare_real(formula, PEXE_FLOAT_LESS, value, is_signed ? -half : 0);
    term is_high = compare_real(formula, PEXE_FLOAT_GREATER | PEXE_FLOAT_EQUAL, value,
                                is_signed ? half : 2 * half);
    term is_nan = formula_compare(formula, PEXE_FLOAT_UNORDERED, value, value);
    term result = formula_cast(formula, (enum pexe_cast)request->variant, value, to.element);
    result = formula_select(formula, is_low, formula_constant(formula, to, lowest), result);
    result = formula_select(formula, is_high, formula_constant(formula, to, ~lowest), result);
    return formula_select(formula, is_nan, formula_constant(formula, to, 0), result);
}

// As x86's conversions: a NaN or a value out of range gives the lowest integer. A scalar result
// comes from the first lane, and a vector is filled out with zeros. The variant is the direction.
term define_checked_conversion(struct formula *formula, const struct request *request)
{
    struct shape to = request->operation->to;
    if (to.element != PEXE_I32 && to.element != PEXE_I64)
        return NO_TERM;
    term value = request->operands[0];
    if (to.lanes == 0)
        value = formula_extract(formula, value, 0);
    if (request->variant == TO_EVEN)
        value = round_float(formula, TO_EVEN, value);
    // Whatever is just below the range would be truncated to the lowest integer anyway.
    double limit = (double)(uint64_t)sign_bit(to);
    term fits =
        formula_binary(formula, PEXE_AND, compare_real(formula, PEXE_FLOAT_LESS, value, limit),
                       compare_real(formula, PEXE_FLOAT_GREATER, value, -limit));
    term result = formula_cast(formula, PEXE_FPTOSI, value, to.element);
    term lowest = formula_constant(formula, shape_of(formula, result), sign_bit(to));
    result = formula_select(formula, fits, result, lowest);
    return to.lanes == 0 ? result : formula_pad(formula, result, to.lanes);
}

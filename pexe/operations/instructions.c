// LLVM's own instructions, for the shapes that the ABI lacks.
#include "pexe/operations/definitions.h"

// The variant of these two is the enum pexe_binary_operation.
term define_binary(struct formula *formula, const struct request *request)
{
    return formula_binary(formula, (enum pexe_binary_operation)request->variant,
                          request->operands[0], request->operands[1]);
}

// The count is taken modulo the width, as for any shift in a pexe.
term define_shift(struct formula *formula, const struct request *request)
{
    term count = formula_binary_constant(formula, PEXE_AND, request->operands[1],
                                         shape_lane_bits(request->operation->from) - 1);
    return formula_binary(formula, (enum pexe_binary_operation)request->variant,
                          request->operands[0], count);
}

static bool can_cast(enum pexe_cast cast, struct shape from, struct shape to)
{
    bool is_same_kind = shape_is_float(from) == shape_is_float(to);
    switch (cast) {
    case PEXE_TRUNC:
    case PEXE_FPTRUNC: return is_same_kind && shape_lane_bits(to) < shape_lane_bits(from);
    case PEXE_ZEXT:
    case PEXE_SEXT:
    case PEXE_FPEXT: return is_same_kind && shape_lane_bits(to) > shape_lane_bits(from);
    default: return !is_same_kind;
    }
}

// The variant is the enum pexe_cast.
term define_cast(struct formula *formula, const struct request *request)
{
    const struct operation *operation = request->operation;
    enum pexe_cast cast = (enum pexe_cast)request->variant;
    if (!can_cast(cast, operation->from, operation->to))
        return NO_TERM;
    return formula_cast(formula, cast, request->operands[0], operation->to.element);
}

term define_compare(struct formula *formula, const struct request *request)
{
    enum pexe_predicate predicate = request->operation->numbers[0];
    bool is_valid =
        shape_is_float(request->operation->from)
            ? predicate <= PEXE_LAST_FLOAT_PREDICATE
            : predicate >= PEXE_FIRST_INTEGER_PREDICATE && predicate <= PEXE_LAST_INTEGER_PREDICATE;
    if (!is_valid)
        return NO_TERM;
    return formula_compare(formula, predicate, request->operands[0], request->operands[1]);
}

term define_select(struct formula *formula, const struct request *request)
{
    return formula_select(formula, request->operands[0], request->operands[1],
                          request->operands[2]);
}

term define_shuffle(struct formula *formula, const struct request *request)
{
    const struct operation *operation = request->operation;
    if (operation->number_count == 0)
        return NO_TERM;
    for (unsigned lane = 0; lane < operation->number_count; lane++)
        if (operation->numbers[lane] >= 2 * operation->from.lanes)
            return NO_TERM;
    return formula_shuffle(formula, request->operands[0], request->operands[1], operation->numbers,
                           operation->number_count);
}

term define_extract(struct formula *formula, const struct request *request)
{
    unsigned lane = request->operation->numbers[0];
    if (lane >= request->operation->from.lanes)
        return NO_TERM;
    return formula_extract(formula, request->operands[0], lane);
}

term define_insert(struct formula *formula, const struct request *request)
{
    unsigned lane = request->operation->numbers[0];
    if (lane >= request->operation->from.lanes)
        return NO_TERM;
    return formula_insert(formula, request->operands[0], request->operands[1], lane);
}

static term pack(struct formula *formula, term booleans)
{
    if (shape_of(formula, booleans).lanes > 32)
        return NO_TERM;
    return formula_append(formula, (struct step){STEP_PACK, {PEXE_I32, 0}, 0, 1, {booleans}});
}

// The bitcast from booleans to an integer.
term define_pack(struct formula *formula, const struct request *request)
{
    return pack(formula, request->operands[0]);
}

// The same after a comparison, for the SDK's headers: C has no vector of booleans to pass.
term define_sign_bits(struct formula *formula, const struct request *request)
{
    return pack(formula, formula_compare_constant(formula, PEXE_SLT, request->operands[0], 0));
}

// Only a hint about an address, which it gives back. The numbers are those of __builtin_prefetch.
term define_prefetch(struct formula *formula, const struct request *request)
{
    (void)formula;
    const uint8_t *numbers = request->operation->numbers;
    return numbers[0] <= 1 && numbers[1] <= 3 ? request->operands[0] : NO_TERM;
}

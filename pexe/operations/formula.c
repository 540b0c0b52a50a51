#include "pexe/operations/formula.h"

#include "pexe/types.h"

#include <assert.h>
#include <string.h>

void formula_free(struct formula *formula)
{
    free(formula->steps.items);
    free(formula->choices.items);
}

term formula_append(struct formula *formula, struct step step)
{
    assert(step.shape.lanes <= MOST_LANES);
    ARRAY_PUSH(formula->steps, step);
    return (term)formula->steps.count - 1;
}

term formula_argument(struct formula *formula, struct shape shape)
{
    assert(formula->steps.count == formula->argument_count);
    return formula_append(
        formula,
        (struct step){.kind = STEP_ARGUMENT, .shape = shape, .detail = formula->argument_count++});
}

term formula_constant(struct formula *formula, struct shape shape, int64_t value)
{
    uint64_t bits = pexe_truncate(shape.element, (uint64_t)value);
    return formula_append(formula,
                          (struct step){.kind = STEP_CONSTANT, .shape = shape, .detail = bits});
}

term formula_real(struct formula *formula, struct shape shape, double value)
{
    int64_t bits = 0;
    if (shape.element == PEXE_FLOAT)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return formula_constant(formula, shape, bits);
}

term formula_binary(struct formula *formula, enum pexe_binary_operation operation, term left,
                    term right)
{
    struct shape shape = shape_of(formula, left);
    assert(shapes_are_equal(shape, shape_of(formula, right)));
    return formula_append(formula, (struct step){STEP_BINARY, shape, operation, 2, {left, right}});
}

term formula_compare(struct formula *formula, enum pexe_predicate predicate, term left, term right)
{
    assert(shapes_are_equal(shape_of(formula, left), shape_of(formula, right)));
    struct shape shape = {PEXE_I1, shape_of(formula, left).lanes};
    return formula_append(formula, (struct step){STEP_COMPARE, shape, predicate, 2, {left, right}});
}

term formula_select(struct formula *formula, term condition, term if_true, term if_false)
{
    struct shape shape = shape_of(formula, if_true);
    assert(shapes_are_equal(shape, shape_of(formula, if_false)));
    return formula_append(formula,
                          (struct step){STEP_SELECT, shape, 0, 3, {condition, if_true, if_false}});
}

term formula_cast(struct formula *formula, enum pexe_cast cast, term value, enum pexe_type element)
{
    struct shape from = shape_of(formula, value), to = {element, from.lanes};
    if (element == from.element)
        return value;
    if (cast == PEXE_BITCAST && from.lanes > 0)
        to.lanes = shape_bits(from) / shape_lane_bits(to);
    return formula_append(formula, (struct step){STEP_CAST, to, cast, 1, {value}});
}

term formula_to_bits(struct formula *formula, term value)
{
    enum pexe_type integer = pexe_integer_type(shape_lane_bits(shape_of(formula, value)));
    return formula_cast(formula, PEXE_BITCAST, value, integer);
}

static term lane_number(struct formula *formula, term vector, unsigned lane)
{
    assert(lane < shape_of(formula, vector).lanes);
    return formula_constant(formula, (struct shape){PEXE_I32, 0}, lane);
}

term formula_extract(struct formula *formula, term vector, unsigned lane)
{
    struct shape shape = {shape_of(formula, vector).element, 0};
    term number = lane_number(formula, vector, lane);
    return formula_append(formula, (struct step){STEP_EXTRACT, shape, 0, 2, {vector, number}});
}

term formula_insert(struct formula *formula, term vector, term element, unsigned lane)
{
    struct shape shape = shape_of(formula, vector);
    term number = lane_number(formula, vector, lane);
    return formula_append(formula,
                          (struct step){STEP_INSERT, shape, 0, 3, {vector, element, number}});
}

term formula_shuffle(struct formula *formula, term first, term second, const uint8_t *choices,
                     unsigned count)
{
    struct shape from = shape_of(formula, first);
    size_t start = formula->choices.count;
    for (unsigned lane = 0; lane < count; lane++) {
        assert(choices[lane] < 2 * from.lanes);
        ARRAY_PUSH(formula->choices, choices[lane]);
    }
    return formula_append(
        formula, (struct step){STEP_SHUFFLE, {from.element, count}, start, 2, {first, second}});
}

static term shuffle_regularly(struct formula *formula, term first, term second, unsigned start,
                              unsigned stride, unsigned count)
{
    uint8_t choices[MOST_LANES] = {0};
    assert(count <= MOST_LANES);
    for (unsigned lane = 0; lane < count; lane++)
        choices[lane] = (uint8_t)(start + lane * stride);
    return formula_shuffle(formula, first, second, choices, count);
}

term formula_slice(struct formula *formula, term vector, unsigned start, unsigned stride,
                   unsigned count)
{
    if (stride == 1 && count == shape_of(formula, vector).lanes)
        return vector;
    return shuffle_regularly(formula, vector, vector, start, stride, count);
}

term formula_join(struct formula *formula, term first, term second)
{
    return shuffle_regularly(formula, first, second, 0, 1, 2 * shape_of(formula, first).lanes);
}

term formula_pad(struct formula *formula, term vector, unsigned count)
{
    struct shape shape = shape_of(formula, vector);
    assert(shape.lanes > 0);
    if (shape.lanes >= count)
        return vector;
    uint8_t choices[MOST_LANES];
    for (unsigned lane = 0; lane < count; lane++)
        choices[lane] = (uint8_t)(lane < shape.lanes ? lane : shape.lanes + lane % shape.lanes);
    return formula_shuffle(formula, vector, formula_constant(formula, shape, 0), choices, count);
}

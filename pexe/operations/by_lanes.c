// Rewrites a formula on vectors as one on their lanes.
//
// A lane is computed when it is first asked for, starting from the result. So a shuffle costs
// nothing, and the order of the new steps depends only on what the formula computes. It does not
// depend on the order in which a C compiler evaluated the arguments of the calls that built it,
// which matters because the translator compares these steps with a pexe's, one by one.
#include "pexe/operations/formula.h"

#include "pexe/types.h"

struct rewriting {
    const struct formula *source;
    struct formula *scalars;
    term *lanes; // MOST_LANES for each step of the source: the new term plus one, or zero
};

static term lane_of(struct rewriting *rewriting, term value, unsigned lane);

// A lane of a bitcast is a piece of one wider lane, or is made of several narrower ones.
static term regroup(struct rewriting *rewriting, const struct step *bitcast, unsigned lane)
{
    struct formula *scalars = rewriting->scalars;
    term value = bitcast->operands[0], bits = 0;
    unsigned from = shape_lane_bits(shape_of(rewriting->source, value));
    unsigned to = shape_lane_bits(bitcast->shape);
    if (from >= to) {
        bits = formula_to_bits(scalars, lane_of(rewriting, value, lane * to / from));
        if (lane * to % from > 0)
            bits = formula_binary_constant(scalars, PEXE_LSHR, bits, lane * to % from);
        bits = formula_cast(scalars, PEXE_TRUNC, bits, pexe_integer_type(to));
    } else {
        for (unsigned offset = 0; offset < to; offset += from) {
            term piece = lane_of(rewriting, value, (lane * to + offset) / from);
            piece = formula_to_bits(scalars, piece);
            piece = formula_cast(scalars, PEXE_ZEXT, piece, pexe_integer_type(to));
            if (offset > 0) {
                piece = formula_binary_constant(scalars, PEXE_SHL, piece, offset);
                piece = formula_binary(scalars, PEXE_OR, bits, piece);
            }
            bits = piece;
        }
    }
    return formula_cast(scalars, PEXE_BITCAST, bits, bitcast->shape.element);
}

static term pack(struct rewriting *rewriting, term booleans)
{
    struct formula *scalars = rewriting->scalars;
    term bits = formula_cast(scalars, PEXE_ZEXT, lane_of(rewriting, booleans, 0), PEXE_I32);
    for (unsigned lane = 1; lane < shape_of(rewriting->source, booleans).lanes; lane++) {
        term bit = formula_cast(scalars, PEXE_ZEXT, lane_of(rewriting, booleans, lane), PEXE_I32);
        bit = formula_binary_constant(scalars, PEXE_SHL, bit, lane);
        bits = formula_binary(scalars, PEXE_OR, bits, bit);
    }
    return bits;
}

static unsigned named_lane(const struct formula *source, const struct step *step)
{
    return (unsigned)source->steps.items[step->operands[step->operand_count - 1]].detail;
}

static term compute_lane(struct rewriting *rewriting, term value, unsigned lane)
{
    const struct formula *source = rewriting->source;
    struct step step = source->steps.items[value];
    if (step.kind == STEP_ARGUMENT) // it has the same term in both formulas
        return step.shape.lanes ? formula_extract(rewriting->scalars, value, lane) : value;
    if (step.kind == STEP_EXTRACT)
        return lane_of(rewriting, step.operands[0], named_lane(source, &step));
    if (step.kind == STEP_INSERT)
        return lane == named_lane(source, &step) ? lane_of(rewriting, step.operands[1], 0)
                                                 : lane_of(rewriting, step.operands[0], lane);
    if (step.kind == STEP_SHUFFLE) {
        unsigned choice = source->choices.items[step.detail + lane];
        unsigned count = shape_of(source, step.operands[0]).lanes;
        return lane_of(rewriting, step.operands[choice / count], choice % count);
    }
    if (step.kind == STEP_PACK)
        return pack(rewriting, step.operands[0]);
    if (step.kind == STEP_CAST && step.detail == PEXE_BITCAST &&
        step.shape.lanes != shape_of(source, step.operands[0]).lanes)
        return regroup(rewriting, &step, lane);

    step.shape.lanes = 0;
    for (unsigned i = 0; i < step.operand_count; i++)
        step.operands[i] = lane_of(rewriting, step.operands[i], lane);
    return formula_append(rewriting->scalars, step);
}

static term lane_of(struct rewriting *rewriting, term value, unsigned lane)
{
    term *known = &rewriting->lanes[value * MOST_LANES + lane];
    if (*known == 0)
        *known = compute_lane(rewriting, value, lane) + 1;
    return *known - 1;
}

struct formula formula_by_lanes(const struct formula *formula, unsigned used_lanes)
{
    struct formula scalars = {0};
    AUTO_FREE term *lanes = allocate(formula->steps.count * MOST_LANES, sizeof *lanes);
    struct rewriting rewriting = {formula, &scalars, lanes};
    for (term argument = 0; argument < formula->argument_count; argument++)
        formula_argument(&scalars, shape_of(formula, argument));

    struct shape shape = shape_of(formula, formula->result);
    if (shape.lanes == 0) {
        scalars.result = lane_of(&rewriting, formula->result, 0);
        return scalars;
    }
    term vector = formula_append(&scalars, (struct step){.kind = STEP_UNDEFINED, .shape = shape});
    for (unsigned lane = 0; lane < used_lanes; lane++)
        vector = formula_insert(&scalars, vector, lane_of(&rewriting, formula->result, lane), lane);
    scalars.result = vector;
    return scalars;
}

// A formula is a computation with no branch, no memory and no trap: a list of steps, each of which
// uses only earlier ones. It defines a reserved operation (operation.h).
//
// Its values may be vectors of any shape. formula_by_lanes rewrites it as a formula that keeps to
// the stable ABI, so one definition gives both the code that the translator inlines and the body
// that any other reader runs.
#pragma once

#include "pexe/module.h"

enum {
    MOST_LANES = 64,
    MOST_OPERANDS = 4
};

struct shape {
    enum pexe_type element; // a scalar type
    unsigned lanes;         // 0 for a scalar, which LLVM tells apart from a vector of one lane
};

static inline unsigned shape_lane_count(struct shape shape)
{
    return shape.lanes ? shape.lanes : 1;
}

static inline unsigned shape_lane_bits(struct shape shape)
{
    return pexe_types[shape.element].element_bits;
}

static inline unsigned shape_bits(struct shape shape)
{
    return shape_lane_count(shape) * shape_lane_bits(shape);
}

static inline bool shape_is_float(struct shape shape)
{
    return pexe_types[shape.element].is_float;
}

static inline bool shapes_are_equal(struct shape left, struct shape right)
{
    return left.element == right.element && left.lanes == right.lanes;
}

// The position of a step in its formula, which stands for the step's result.
typedef unsigned term;

enum step_kind {      // operands               | detail
    STEP_ARGUMENT,    //                        | its position
    STEP_CONSTANT,    //                        | the bits of every lane
    STEP_UNDEFINED,   //
    STEP_BINARY,      // left, right            | enum pexe_binary_operation
    STEP_CAST,        // value                  | enum pexe_cast
    STEP_COMPARE,     // left, right            | enum pexe_predicate
    STEP_SELECT,      // condition, true, false
    STEP_EXTRACT,     // vector, constant lane
    STEP_INSERT,      // vector, element, constant lane
    STEP_SQUARE_ROOT, // value
    STEP_SHUFFLE,     // first, second          | where its lanes start in `choices`
    STEP_PACK,        // booleans, which become the low bits of an i32
};

// A step means what LLVM's instruction does. So a formula must keep a shift's count below the
// width, and must not select the result of converting a float that is out of range.
struct step {
    enum step_kind kind;
    struct shape shape;
    uint64_t detail;
    unsigned operand_count;
    term operands[3];
};

struct formula {
    ARRAY(struct step) steps; // the arguments come first
    ARRAY(uint8_t) choices;   // for shuffles: lanes of the first operand, and on into the second
    unsigned argument_count;
    term result;
};

void formula_free(struct formula *formula);

// Gives the same result, from scalar arithmetic on the lanes of the arguments. These and the result
// must have the ABI's types. Lanes of the result from `used_lanes` on are left undefined.
struct formula formula_by_lanes(const struct formula *formula, unsigned used_lanes);

static inline struct shape shape_of(const struct formula *formula, term value)
{
    return formula->steps.items[value].shape;
}

// Each of these appends steps.
term formula_append(struct formula *formula, struct step step);
term formula_argument(struct formula *formula, struct shape shape);
term formula_constant(struct formula *formula, struct shape shape, int64_t value);
term formula_real(struct formula *formula, struct shape shape, double value);
term formula_binary(struct formula *formula, enum pexe_binary_operation operation, term left,
                    term right);
term formula_compare(struct formula *formula, enum pexe_predicate predicate, term left, term right);
term formula_select(struct formula *formula, term condition, term if_true, term if_false);
// A bitcast changes the number of lanes to fit. A cast to the value's own type adds nothing.
term formula_cast(struct formula *formula, enum pexe_cast cast, term value, enum pexe_type element);
term formula_extract(struct formula *formula, term vector, unsigned lane);
term formula_insert(struct formula *formula, term vector, term element, unsigned lane);
term formula_shuffle(struct formula *formula, term first, term second, const uint8_t *choices,
                     unsigned count);
// These two are shuffles: `count` lanes at a regular stride, and one vector after another.
term formula_slice(struct formula *formula, term vector, unsigned start, unsigned stride,
                   unsigned count);
term formula_join(struct formula *formula, term first, term second);
// Adds lanes of zero, up to `count`.
term formula_pad(struct formula *formula, term vector, unsigned count);

static inline term formula_binary_constant(struct formula *formula,
                                           enum pexe_binary_operation operation, term left,
                                           int64_t right)
{
    return formula_binary(formula, operation, left,
                          formula_constant(formula, shape_of(formula, left), right));
}

static inline term formula_compare_constant(struct formula *formula, enum pexe_predicate predicate,
                                            term left, int64_t right)
{
    return formula_compare(formula, predicate, left,
                           formula_constant(formula, shape_of(formula, left), right));
}

// The minimum or maximum: `left` where the predicate holds.
static inline term formula_extreme(struct formula *formula, enum pexe_predicate predicate,
                                   term left, term right)
{
    return formula_select(formula, formula_compare(formula, predicate, left, right), left, right);
}

static inline term formula_limit(struct formula *formula, enum pexe_predicate predicate, term value,
                                 int64_t limit)
{
    return formula_extreme(formula, predicate, value,
                           formula_constant(formula, shape_of(formula, value), limit));
}

// A float as the integer of its size. An integer passes unchanged.
term formula_to_bits(struct formula *formula, term value);

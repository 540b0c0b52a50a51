// Comparisons, and the uses of their outcomes other than a branch.
#pragma once

#include "translator/baseline/generate/generator.h"

// Of any scalar type. A signed comparison of narrow integers overwrites the scratch registers.
struct condition put_compare(struct generator *generator, enum pexe_predicate predicate,
                             enum pexe_type type, struct operand left, struct operand right);

// Whether two integers have a bit in common.
struct condition put_test(struct generator *generator, enum pexe_type type, struct operand left,
                          struct operand right);

// Gives 1 or 0.
void put_condition(struct generator *generator, struct condition condition, unsigned result);

// Of any type.
void put_select(struct generator *generator, struct condition condition, enum pexe_type type,
                unsigned result, struct operand if_true, struct operand if_false);

// Widens an i8 or an i16 to an i32, in `spare` unless it is a constant. Leaves others as they are.
struct operand put_signed(struct generator *generator, enum pexe_type type, struct operand value,
                          unsigned spare);

// The type in which the target computes with an integer.
static inline enum pexe_type machine_type(enum pexe_type type)
{
    return type == PEXE_I64 ? PEXE_I64 : PEXE_I32;
}

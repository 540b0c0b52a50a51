// The formulas of the operations. table.c gives them their names and their operands' shapes.
#pragma once

#include "pexe/operations/operation.h"

struct request {
    const struct operation *operation;
    term operands[MOST_OPERANDS];
    int variant; // from the table; each definer says what it means
};

// A definer returns this if the result's shape or the numbers make no sense.
#define NO_TERM ((term) - 1)

typedef term definer(struct formula *formula, const struct request *request);

enum signedness {
    UNSIGNED,
    SIGNED
};

enum direction {
    TO_EVEN,
    DOWNWARD,
    UPWARD,
    TOWARD_ZERO
};

// instructions.c: LLVM's instructions, on the vectors that the ABI lacks.
definer define_binary, define_shift, define_cast, define_compare, define_select, define_shuffle,
    define_extract, define_insert, define_pack, define_sign_bits, define_prefetch;

// integers.c
definer define_signed_saturating, define_unsigned_saturating, define_count_ones, define_average,
    define_narrow, define_multiply_high, define_multiply_fractions, define_dot_words,
    define_dot_bytes, define_sum_differences, define_apply_sign, define_look_up, define_crc32c,
    define_multiply_doubled, define_shift_all, define_reduction, define_wide_sum,
    define_wide_product;

// A 128-bit integer in each lane.
struct wide {
    term low, high;
};

struct wide wide_sum(struct formula *formula, enum pexe_binary_operation add_or_sub,
                     struct wide left, struct wide right);
struct wide wide_product(struct formula *formula, term left, term right);

// floats.c
definer define_square_root, define_extreme, define_round, define_saturating_conversion,
    define_checked_conversion;

// fma.c
definer define_fma;

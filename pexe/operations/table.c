// The list of operations, and how their operands and results are held in the ABI's types.
#include "pexe/operations/definitions.h"

#include "pexe/types.h"

// Sets of lane types.
enum {
    I1 = 1 << PEXE_I1,
    I8 = 1 << PEXE_I8,
    I16 = 1 << PEXE_I16,
    I32 = 1 << PEXE_I32,
    I64 = 1 << PEXE_I64,
    F32 = 1 << PEXE_FLOAT,
    F64 = 1 << PEXE_DOUBLE,
    INTEGERS = I8 | I16 | I32 | I64,
    FLOATS = F32 | F64,
    ALL = I1 | INTEGERS | FLOATS,
};

enum form {
    VECTOR,
    VECTOR_128, // of just that many bits
    SCALAR,
    SCALAR_OR_VECTOR,
    WORDS, // on i64, with a result of 128 bits whose two words are its parts
};

// clang-format off
static const struct row {
    const char *name;
    // A letter for each operand: x has the shape FROM, b is as many booleans, and e is one lane.
    const char *operands;
    enum form form;
    unsigned lane_types;
    definer *define;
    int variant;
    bool is_long;
} rows[] = {
    {"add",     "xx",  VECTOR, INTEGERS | FLOATS, define_binary, PEXE_ADD, false},
    {"sub",     "xx",  VECTOR, INTEGERS | FLOATS, define_binary, PEXE_SUB, false},
    {"mul",     "xx",  VECTOR, INTEGERS | FLOATS, define_binary, PEXE_MUL, false},
    {"fdiv",    "xx",  VECTOR, FLOATS,            define_binary, PEXE_SDIV, false},
    {"and",     "xx",  VECTOR, I1 | INTEGERS,     define_binary, PEXE_AND, false},
    {"or",      "xx",  VECTOR, I1 | INTEGERS,     define_binary, PEXE_OR, false},
    {"xor",     "xx",  VECTOR, I1 | INTEGERS,     define_binary, PEXE_XOR, false},
    {"shl",     "xx",  VECTOR, INTEGERS,          define_shift, PEXE_SHL, false},
    {"lshr",    "xx",  VECTOR, INTEGERS,          define_shift, PEXE_LSHR, false},
    {"ashr",    "xx",  VECTOR, INTEGERS,          define_shift, PEXE_ASHR, false},
    {"trunc",   "x",   VECTOR, INTEGERS,          define_cast, PEXE_TRUNC, false},
    {"zext",    "x",   VECTOR, I1 | INTEGERS,     define_cast, PEXE_ZEXT, false},
    {"sext",    "x",   VECTOR, I1 | INTEGERS,     define_cast, PEXE_SEXT, false},
    {"uitofp",  "x",   VECTOR, INTEGERS,          define_cast, PEXE_UITOFP, false},
    {"sitofp",  "x",   VECTOR, INTEGERS,          define_cast, PEXE_SITOFP, false},
    {"fptrunc", "x",   VECTOR, F64,               define_cast, PEXE_FPTRUNC, false},
    {"fpext",   "x",   VECTOR, F32,               define_cast, PEXE_FPEXT, false},
    {"fptoui",  "x",   VECTOR, FLOATS,            define_saturating_conversion, PEXE_FPTOUI, false},
    {"fptosi",  "x",   VECTOR, FLOATS,            define_saturating_conversion, PEXE_FPTOSI, false},
    {"compare", "xx",  VECTOR, INTEGERS | FLOATS, define_compare, 0, false},
    {"select",  "bxx", VECTOR, ALL,               define_select, 0, false},
    {"shuffle", "xx",  VECTOR, ALL,               define_shuffle, 0, false},
    {"extract", "x",   VECTOR, I64 | F64,         define_extract, 0, false},
    {"insert",  "xe",  VECTOR, I64 | F64,         define_insert, 0, false},
    {"pack",    "x",   VECTOR, I1,                define_pack, 0, false},

    {"add_saturated_signed",   "xx", VECTOR, I8 | I16 | I32, define_signed_saturating, PEXE_ADD, false},
    {"sub_saturated_signed",   "xx", VECTOR, I8 | I16 | I32, define_signed_saturating, PEXE_SUB, false},
    {"add_saturated_unsigned", "xx", VECTOR, I8 | I16 | I32, define_unsigned_saturating, PEXE_ADD, false},
    {"sub_saturated_unsigned", "xx", VECTOR, I8 | I16 | I32, define_unsigned_saturating, PEXE_SUB, false},
    {"count_ones",             "x",  VECTOR, I8,             define_count_ones, 0, false},
    {"sign_bits",              "x",  VECTOR, INTEGERS,       define_sign_bits, 0, false},

    {"average",           "xx", VECTOR_128, I8 | I16,       define_average, 0, false},
    {"narrow_signed",     "xx", VECTOR_128, I16 | I32,      define_narrow, SIGNED, false},
    {"narrow_unsigned",   "xx", VECTOR_128, I16 | I32,      define_narrow, UNSIGNED, false},
    {"mul_high_signed",   "xx", VECTOR_128, I16,            define_multiply_high, SIGNED, false},
    {"mul_high_unsigned", "xx", VECTOR_128, I16,            define_multiply_high, UNSIGNED, false},
    {"mul_q15",           "xx", VECTOR_128, I16,            define_multiply_fractions, false, false},
    {"mul_q15_saturated", "xx", VECTOR_128, I16,            define_multiply_fractions, true, false},
    {"mul_q15_truncated", "xx", VECTOR_128, I16,            define_multiply_doubled, 0, false},
    {"dot_words",         "xx", VECTOR_128, I16,            define_dot_words, 0, false},
    {"dot_bytes",         "xx", VECTOR_128, I8,             define_dot_bytes, 0, false},
    {"sum_differences",   "xx", VECTOR_128, I8,             define_sum_differences, 0, false},
    {"apply_sign",        "xx", VECTOR_128, I8 | I16 | I32, define_apply_sign, 0, false},
    {"look_up",           "xx", VECTOR_128, I8,             define_look_up, 0xf0, true},
    {"look_up_wrapping",  "xx", VECTOR_128, I8,             define_look_up, 0x80, true},

    {"shl_all",  "xx", VECTOR_128, I16 | I32 | I64, define_shift_all, PEXE_SHL, false},
    {"lshr_all", "xx", VECTOR_128, I16 | I32 | I64, define_shift_all, PEXE_LSHR, false},
    {"ashr_all", "xx", VECTOR_128, I16 | I32 | I64, define_shift_all, PEXE_ASHR, false},

    {"reduce_add",  "x", VECTOR, INTEGERS, define_reduction, PEXE_ADD, false},
    {"reduce_smax", "x", VECTOR, INTEGERS, define_reduction, PEXE_SGT, false},
    {"reduce_smin", "x", VECTOR, INTEGERS, define_reduction, PEXE_SLT, false},
    {"reduce_umax", "x", VECTOR, INTEGERS, define_reduction, PEXE_UGT, false},
    {"reduce_umin", "x", VECTOR, INTEGERS, define_reduction, PEXE_ULT, false},

    {"convert_nearest",   "x",   VECTOR_128,       FLOATS, define_checked_conversion, TO_EVEN, false},
    {"convert_truncated", "x",   VECTOR_128,       FLOATS, define_checked_conversion, TOWARD_ZERO, false},
    {"sqrt",              "x",   VECTOR,           FLOATS, define_square_root, 0, false},
    {"minimum",           "xx",  VECTOR,           FLOATS, define_extreme, PEXE_FLOAT_LESS, false},
    {"maximum",           "xx",  VECTOR,           FLOATS, define_extreme, PEXE_FLOAT_GREATER, false},
    {"round_nearest",     "x",   SCALAR_OR_VECTOR, FLOATS, define_round, TO_EVEN, false},
    {"round_down",        "x",   SCALAR_OR_VECTOR, FLOATS, define_round, DOWNWARD, false},
    {"round_up",          "x",   SCALAR_OR_VECTOR, FLOATS, define_round, UPWARD, false},
    {"round_truncated",   "x",   SCALAR_OR_VECTOR, FLOATS, define_round, TOWARD_ZERO, false},
    {"fma",               "xxx", SCALAR_OR_VECTOR, FLOATS, define_fma, 0, true},

    {"crc32c_8",  "xx", SCALAR, I32, define_crc32c, 8, true},
    {"crc32c_16", "xx", SCALAR, I32, define_crc32c, 16, true},
    {"crc32c_32", "xx", SCALAR, I32, define_crc32c, 32, true},
    {"crc32c_64", "xx", SCALAR, I64, define_crc32c, 64, true},

    {"prefetch", "x", SCALAR, I32, define_prefetch, 0, false},

    {"wide_add",          "xxxx", WORDS, I64, define_wide_sum, PEXE_ADD, false},
    {"wide_sub",          "xxxx", WORDS, I64, define_wide_sum, PEXE_SUB, false},
    {"wide_mul_signed",   "xx",   WORDS, I64, define_wide_product, SIGNED, false},
    {"wide_mul_unsigned", "xx",   WORDS, I64, define_wide_product, UNSIGNED, false},
};
// clang-format on

struct shape shape_slice(struct shape shape)
{
    if (shape.lanes == 0)
        return shape;
    if (shape.element != PEXE_I1)
        return (struct shape){shape.element, 128 / shape_lane_bits(shape)};
    if (shape.lanes <= 4)
        return (struct shape){PEXE_I1, 4};
    return (struct shape){PEXE_I1, shape.lanes <= 8 ? 8 : 16};
}

struct shape shape_part(struct shape shape)
{
    if (shape.lanes > 0 && shape_lane_bits(shape) == 64)
        return (struct shape){PEXE_I32, 4};
    return shape_slice(shape);
}

unsigned shape_part_count(struct shape shape)
{
    if (shape.lanes == 0) // no function may take or return a narrower one
        return shape_lane_bits(shape) >= 32 ? 1 : 0;
    unsigned lanes = shape_slice(shape).lanes;
    if (shape.lanes <= lanes)
        return 1;
    return shape.lanes == 2 * lanes || shape.lanes == MOST_PARTS * lanes ? shape.lanes / lanes : 0;
}

static bool accepts(const struct row *row, struct shape from)
{
    if (!(row->lane_types >> from.element & 1))
        return false;
    switch (row->form) {
    case VECTOR: return from.lanes > 0;
    case VECTOR_128: return shape_bits(from) == 128;
    case SCALAR_OR_VECTOR: return true;
    default: return from.lanes == 0;
    }
}

static const struct row *find_row(const struct operation *operation)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strcmp(row->name, operation->name) == 0 && accepts(row, operation->from))
            return row;
    return NULL;
}

static struct shape operand_shape(char letter, struct shape from)
{
    return (struct shape){letter == 'b' ? PEXE_I1 : from.element, letter == 'e' ? 0 : from.lanes};
}

// Joins the `count` parts that are the arguments from `first` on.
static term join_parts(struct formula *formula, enum pexe_type element, term first, unsigned count)
{
    if (count == 1)
        return formula_cast(formula, PEXE_BITCAST, first, element);
    return formula_join(formula, join_parts(formula, element, first, count / 2),
                        join_parts(formula, element, first + count / 2, count / 2));
}

static void define_operands(struct definition *definition, const char *letters, struct shape from)
{
    struct formula *formula = &definition->formula;
    for (const char *letter = letters; *letter; letter++) {
        struct shape shape = operand_shape(*letter, from);
        for (unsigned part = 0; part < shape_part_count(shape); part++)
            formula_argument(formula, shape_part(shape));
    }
    term next = 0;
    for (const char *letter = letters; *letter; letter++) {
        struct shape shape = operand_shape(*letter, from);
        term whole = join_parts(formula, shape.element, next, shape_part_count(shape));
        definition->operands[definition->operand_count++] =
            formula_slice(formula, whole, 0, 1, shape.lanes);
        next += shape_part_count(shape);
    }
}

static term take_part(struct formula *formula, term whole, unsigned part)
{
    struct shape shape = shape_of(formula, whole);
    if (shape.lanes == 0)
        return whole;
    unsigned lanes = shape_slice(shape).lanes;
    term slice = formula_slice(formula, formula_pad(formula, whole, lanes), part * lanes, 1, lanes);
    return formula_cast(formula, PEXE_BITCAST, slice, shape_part(shape).element);
}

bool operation_define(const struct operation *operation, struct definition *definition)
{
    *definition = (struct definition){0};
    const struct row *row = find_row(operation);
    if (!row || shape_part_count(operation->from) == 0)
        return false;
    if (operation->part >= (row->form == WORDS ? 2 : shape_part_count(operation->to)))
        return false;
    define_operands(definition, row->operands, operation->from);

    struct formula *formula = &definition->formula;
    struct request request = {.operation = operation, .variant = row->variant};
    memcpy(request.operands, definition->operands, sizeof request.operands);
    definition->outcome = row->define(formula, &request);
    if (definition->outcome == NO_TERM ||
        !shapes_are_equal(shape_of(formula, definition->outcome), operation->to))
        return false;
    formula->result = take_part(formula, definition->outcome, operation->part);
    definition->is_long = row->is_long;
    return true;
}

// The body leaves the padding of a short vector undefined, which to us means zero.
struct formula operation_body(const struct operation *operation,
                              const struct definition *definition)
{
    struct shape part = shape_part(operation->to);
    unsigned lanes = shape_bits(operation->to) / shape_lane_bits(part);
    return formula_by_lanes(&definition->formula, lanes < part.lanes ? lanes : part.lanes);
}

// The common operations are one instruction, from the target's table. Any other goes lane by lane
// through the frame, with the code for scalars. That is slow, but complete for little code, and the
// optimiser replaces it where it matters.
#include "translator/baseline/generate/vectors.h"

#include "translator/baseline/generate/conditions.h"
#include "translator/baseline/generate/scalars.h"
#include "translator/convention.h"

enum {
    VECTOR_SIZE = 16
};

enum lane_row {
    LEFT_ROW,
    RIGHT_ROW,
    RESULT_ROW
};

static struct operand row_at(const struct generator *generator, enum lane_row row)
{
    return frame_operand(generator, generator->frame.lane_area + row * VECTOR_SIZE);
}

static unsigned lane_size(enum pexe_type type)
{
    return VECTOR_SIZE / pexe_types[type].lanes;
}

// Returns where the vector is in memory, after putting it in a row if need be.
static struct operand put_in_memory(struct generator *generator, struct operand vector,
                                    enum lane_row row)
{
    if (operand_is_memory(vector))
        return vector;
    put_move(generator, VECTOR_SIZE, row_at(generator, row), vector);
    return row_at(generator, row);
}

// Gives a lane as the code for scalars expects one.
static struct operand read_lane(struct generator *generator, enum pexe_type type,
                                struct operand memory, unsigned lane, unsigned spare)
{
    struct operand element = offset_operand(memory, (int64_t)lane * lane_size(type));
    if (lane_size(type) < 4)
        element = put_load(generator, lane_size(type), spare, element);
    if (pexe_is_boolean(type))
        return put_integer(generator, PEXE_AND, PEXE_I32, spare, element, constant_operand(1));
    return element;
}

// Gives the bits that a lane has for an element.
static struct operand widen_boolean(struct generator *generator, enum pexe_type type,
                                    struct operand element)
{
    if (!pexe_is_boolean(type))
        return element;
    return put_integer(generator, PEXE_SUB, PEXE_I32, generator->registers->result_scratch,
                       constant_operand(0), element);
}

static void write_lane(struct generator *generator, enum pexe_type type, unsigned lane,
                       struct operand bits)
{
    put_move(generator, lane_size(type),
             offset_operand(row_at(generator, RESULT_ROW), (int64_t)lane * lane_size(type)), bits);
}

// An instruction of the pexe, with PEXE_CALL and an intrinsic for a unary operation.
struct lane_operation {
    enum pexe_opcode opcode;
    unsigned detail;
    enum pexe_type from, to;
};

static void put_one_lane(struct generator *generator, struct lane_operation operation,
                         unsigned result, struct operand left, struct operand right)
{
    enum pexe_type from = pexe_types[operation.from].element, to = pexe_types[operation.to].element;
    switch (operation.opcode) {
    case PEXE_BINARY:
        put_scalar_binary(generator, operation.detail, from, result, left, right);
        break;
    case PEXE_CAST: put_scalar_cast(generator, operation.detail, from, to, result, left); break;
    case PEXE_COMPARE:
        put_condition(generator, put_compare(generator, operation.detail, from, left, right),
                      result);
        break;
    default: put_scalar_unary(generator, operation.detail, from, result, left); break;
    }
}

static void put_lane_by_lane(struct generator *generator, struct lane_operation operation,
                             unsigned result, struct operand left, struct operand right)
{
    const struct register_facts *registers = generator->registers;
    bool has_right = operation.opcode == PEXE_BINARY || operation.opcode == PEXE_COMPARE;
    unsigned element = scratch_for(generator, pexe_types[operation.to].element);
    left = put_in_memory(generator, left, LEFT_ROW);
    if (has_right)
        right = put_in_memory(generator, right, RIGHT_ROW);
    for (unsigned lane = 0; lane < pexe_types[operation.from].lanes; lane++) {
        struct operand first =
            read_lane(generator, operation.from, left, lane, registers->result_scratch);
        struct operand second = has_right ? read_lane(generator, operation.from, right, lane,
                                                      registers->address_scratch)
                                          : first;
        put_one_lane(generator, operation, element, first, second);
        write_lane(generator, operation.to, lane,
                   widen_boolean(generator, operation.to, register_operand(element)));
    }
    put_load(generator, VECTOR_SIZE, result, row_at(generator, RESULT_ROW));
}

static bool put_whole(struct generator *generator, unsigned operation, enum pexe_type type,
                      unsigned result, struct operand left, struct operand right)
{
    return generator->set->vector_binary(&generator->assembler, operation,
                                         convention_passed_type(type), result, left, right);
}

// A zero in any lane is reported rather than an overflow in an earlier one, as in optimised code.
static void put_divisor_checks(struct generator *generator, enum pexe_type type,
                               struct operand divisor)
{
    divisor = put_in_memory(generator, divisor, RIGHT_ROW);
    for (unsigned lane = 0; lane < pexe_types[type].lanes; lane++) {
        struct operand element =
            read_lane(generator, type, divisor, lane, generator->registers->address_scratch);
        put_trap_if(generator,
                    put_compare(generator, PEXE_EQ, PEXE_I32, element, constant_operand(0)),
                    TRAP_DIVISION_BY_ZERO);
    }
}

void put_vector_binary(struct generator *generator, enum pexe_binary_operation operation,
                       enum pexe_type type, unsigned result, struct operand left,
                       struct operand right)
{
    if (put_whole(generator, operation, type, result, left, right))
        return;
    if (operation == PEXE_SDIV)
        put_divisor_checks(generator, type, right);
    put_lane_by_lane(generator, (struct lane_operation){PEXE_BINARY, operation, type, type}, result,
                     left, right);
}

// How a predicate comes from one of the three comparisons that targets have.
static const struct comparison {
    uint8_t operation; // zero if it does not
    bool is_swapped, is_inverted;
} comparisons[PEXE_LAST_INTEGER_PREDICATE + 1] = {
    [PEXE_FLOAT_EQUAL] = {OPERATION_EQUAL, false, false},
    [PEXE_FLOAT_GREATER] = {OPERATION_GREATER, false, false},
    [PEXE_FLOAT_GREATER | PEXE_FLOAT_EQUAL] = {OPERATION_AT_LEAST, false, false},
    [PEXE_FLOAT_LESS] = {OPERATION_GREATER, true, false},
    [PEXE_FLOAT_LESS | PEXE_FLOAT_EQUAL] = {OPERATION_AT_LEAST, true, false},
    [PEXE_LAST_FLOAT_PREDICATE ^ PEXE_FLOAT_EQUAL] = {OPERATION_EQUAL, false, true},
    [PEXE_EQ] = {OPERATION_EQUAL, false, false},
    [PEXE_NE] = {OPERATION_EQUAL, false, true},
    [PEXE_UGT] = {OPERATION_AT_LEAST, true, true},
    [PEXE_UGE] = {OPERATION_AT_LEAST, false, false},
    [PEXE_ULT] = {OPERATION_AT_LEAST, false, true},
    [PEXE_ULE] = {OPERATION_AT_LEAST, true, false},
    [PEXE_SGT] = {OPERATION_GREATER, false, false},
    [PEXE_SGE] = {OPERATION_GREATER, true, true},
    [PEXE_SLT] = {OPERATION_GREATER, true, false},
    [PEXE_SLE] = {OPERATION_GREATER, false, true},
};

void put_vector_compare(struct generator *generator, enum pexe_predicate predicate,
                        enum pexe_type type, unsigned result, struct operand left,
                        struct operand right)
{
    struct comparison how = comparisons[predicate];
    struct operand first = how.is_swapped ? right : left, second = how.is_swapped ? left : right;
    if (how.operation == 0 || !put_whole(generator, how.operation, type, result, first, second)) {
        enum pexe_type mask = pexe_vector_type(PEXE_I1, pexe_types[type].lanes);
        put_lane_by_lane(generator, (struct lane_operation){PEXE_COMPARE, predicate, type, mask},
                         result, left, right);
    } else if (how.is_inverted) {
        put_whole(generator, OPERATION_EQUAL, PEXE_V16I8, result, register_operand(result),
                  constant_operand(0));
    }
}

void put_vector_unary(struct generator *generator, enum pexe_intrinsic intrinsic,
                      enum pexe_type type, unsigned result, struct operand source)
{
    put_lane_by_lane(generator, (struct lane_operation){PEXE_CALL, intrinsic, type, type}, result,
                     source, source);
}

static void put_packing(struct generator *generator, enum pexe_type type, unsigned result,
                        struct operand mask)
{
    unsigned bit = generator->registers->address_scratch;
    struct operand memory = put_in_memory(generator, mask, LEFT_ROW);
    struct operand bits =
        put_load(generator, 4, generator->registers->result_scratch, constant_operand(0));
    for (unsigned lane = 0; lane < pexe_types[type].lanes; lane++) {
        put_integer(generator, PEXE_SHL, PEXE_I32, bit,
                    read_lane(generator, type, memory, lane, bit), constant_operand(lane));
        put_integer(generator, PEXE_OR, PEXE_I32, bits.base, bits, register_operand(bit));
    }
    put_load(generator, 4, result, bits);
}

// Each bit goes to the top, and then fills the register.
static void put_unpacking(struct generator *generator, enum pexe_type type, unsigned result,
                          struct operand bits)
{
    unsigned spare = generator->registers->result_scratch;
    for (unsigned lane = 0; lane < pexe_types[type].lanes; lane++) {
        struct operand raised =
            put_integer(generator, PEXE_SHL, PEXE_I32, spare, bits, constant_operand(31 - lane));
        write_lane(
            generator, type, lane,
            put_integer(generator, PEXE_ASHR, PEXE_I32, spare, raised, constant_operand(31)));
    }
    put_load(generator, VECTOR_SIZE, result, row_at(generator, RESULT_ROW));
}

// No two integer vectors have the same number of lanes, so only booleans are ever extended.
void put_vector_cast(struct generator *generator, enum pexe_cast cast, enum pexe_type from,
                     enum pexe_type to, unsigned result, struct operand source)
{
    if (!pexe_is_vector(to))
        put_packing(generator, from, result, source);
    else if (!pexe_is_vector(from))
        put_unpacking(generator, to, result, source);
    else if (cast == PEXE_BITCAST || cast == PEXE_SEXT)
        put_load(generator, VECTOR_SIZE, result, source);
    else if (cast == PEXE_ZEXT)
        put_whole(generator, PEXE_SUB, to, result, constant_operand(0), source);
    else
        put_lane_by_lane(generator, (struct lane_operation){PEXE_CAST, cast, from, to}, result,
                         source, source);
}

void put_vector_select(struct generator *generator, unsigned result, struct operand mask,
                       struct operand if_true, struct operand if_false)
{
    struct operand changes = register_operand(generator->registers->float_scratch);
    put_whole(generator, PEXE_XOR, PEXE_V16I8, changes.base, if_true, if_false);
    put_whole(generator, PEXE_AND, PEXE_V16I8, changes.base, changes, mask);
    put_whole(generator, PEXE_XOR, PEXE_V16I8, result, changes, if_false);
}

void put_extract(struct generator *generator, enum pexe_type type, unsigned result,
                 struct operand vector, unsigned lane)
{
    struct operand memory = put_in_memory(generator, vector, LEFT_ROW);
    put_load(generator, 4, result, read_lane(generator, type, memory, lane, result));
}

void put_insert(struct generator *generator, enum pexe_type type, unsigned result,
                struct operand vector, unsigned lane, struct operand element)
{
    struct operand bits = widen_boolean(generator, type, element);
    unsigned work = operand_is(bits, result) ? generator->registers->float_scratch : result;
    struct operand changed = put_load(generator, VECTOR_SIZE, work, vector);
    if (!generator->set->replace_lane(&generator->assembler, convention_passed_type(type), work,
                                      lane, bits)) {
        put_move(generator, VECTOR_SIZE, row_at(generator, RESULT_ROW), changed);
        write_lane(generator, type, lane, bits);
        changed = row_at(generator, RESULT_ROW);
    }
    put_load(generator, VECTOR_SIZE, result, changed);
}

// Floats and vectors.
#include "translator/baseline/aarch64/aarch64.h"

static uint32_t precision_bit(enum pexe_type type)
{
    return type == PEXE_DOUBLE ? 1 << 22 : 0;
}

static void put_binary(struct assembler *assembler, uint32_t opcode, enum pexe_type type,
                       unsigned result, struct operand left, struct operand right)
{
    unsigned first = aarch64_in_register(assembler, held_size(type), OWN_FLOAT, left);
    unsigned second = aarch64_in_register(assembler, held_size(type), SECOND_FLOAT_SCRATCH, right);
    aarch64_encode(assembler, opcode, result, first, second);
}

static void put_unary(struct assembler *assembler, uint32_t opcode, enum pexe_type type,
                      unsigned result, struct operand source)
{
    aarch64_encode(assembler, opcode | precision_bit(type), result,
                   aarch64_in_register(assembler, held_size(type), OWN_FLOAT, source), 0);
}

void aarch64_float_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                          unsigned result, struct operand left, struct operand right)
{
    static const uint32_t opcodes[] = {[PEXE_ADD] = 0x1e202800,
                                       [PEXE_SUB] = 0x1e203800,
                                       [PEXE_MUL] = 0x1e200800,
                                       [PEXE_SDIV] = 0x1e201800};
    put_binary(assembler, opcodes[operation] | precision_bit(type), type, result, left, right);
}

void aarch64_square_root(struct assembler *assembler, enum pexe_type type, unsigned result,
                         struct operand source)
{
    put_unary(assembler, 0x1e21c000, type, result, source);
}

// `fcmp` sets the overflow flag for a NaN.
struct condition aarch64_float_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                       enum pexe_type type, struct operand left,
                                       struct operand right)
{
    static const uint8_t codes[] = {[PEXE_FLOAT_EQUAL] = EQUAL,
                                    [PEXE_FLOAT_GREATER] = GREATER,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_EQUAL] = GREATER_OR_EQUAL,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_LESS] = NOT_EQUAL,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_LESS | PEXE_FLOAT_EQUAL] =
                                        NO_OVERFLOW};
    const unsigned zero_flag = 4;
    unsigned first = aarch64_in_register(assembler, held_size(type), OWN_FLOAT, left);
    unsigned second = aarch64_in_register(assembler, held_size(type), SECOND_FLOAT_SCRATCH, right);
    aarch64_encode(assembler, 0x1e202000 | precision_bit(type), 0, first, second);
    if (codes[predicate] == NOT_EQUAL) // fccmp: compares again, but makes a NaN look equal
        aarch64_encode(assembler, 0x1e200400 | precision_bit(type) | NO_OVERFLOW << 12, zero_flag,
                       first, second);
    return (struct condition){codes[predicate]};
}

// The processor's own conversions saturate, and give zero for a NaN.
void aarch64_convert(struct assembler *assembler, enum pexe_cast cast, enum pexe_type type,
                     unsigned result, struct operand source)
{
    static const uint32_t opcodes[] = {
        [PEXE_FPTOSI] = 0x9e380000, [PEXE_FPTOUI] = 0x9e390000,  [PEXE_SITOFP] = 0x9e220000,
        [PEXE_UITOFP] = 0x9e230000, [PEXE_FPTRUNC] = 0x1e224000, [PEXE_FPEXT] = 0x1e22c000};
    if (cast == PEXE_SITOFP || cast == PEXE_UITOFP)
        aarch64_encode(assembler, opcodes[cast] | precision_bit(type), result,
                       aarch64_in_register(assembler, 8, OWN_LEFT, source), 0);
    else
        put_unary(assembler, opcodes[cast], type, result, source);
}

bool aarch64_vector_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                           unsigned result, struct operand left, struct operand right)
{
    // For lanes of 8, 16 and 32 bits, and of floats.
    static const uint32_t opcodes[OPERATION_COUNT][4] = {
        [PEXE_ADD] = {0x4e208400, 0x4e608400, 0x4ea08400, 0x4e20d400},
        [PEXE_SUB] = {0x6e208400, 0x6e608400, 0x6ea08400, 0x4ea0d400},
        [PEXE_MUL] = {0x4e209c00, 0x4e609c00, 0x4ea09c00, 0x6e20dc00},
        [PEXE_SDIV] = {0, 0, 0, 0x6e20fc00},
        [PEXE_AND] = {0x4e201c00, 0x4e201c00, 0x4e201c00},
        [PEXE_OR] = {0x4ea01c00, 0x4ea01c00, 0x4ea01c00},
        [PEXE_XOR] = {0x6e201c00, 0x6e201c00, 0x6e201c00},
        [OPERATION_EQUAL] = {0x6e208c00, 0x6e608c00, 0x6ea08c00, 0x4e20e400},
        [OPERATION_GREATER] = {0x4e203400, 0x4e603400, 0x4ea03400, 0x6ea0e400},
        [OPERATION_AT_LEAST] = {0x6e203c00, 0x6e603c00, 0x6ea03c00, 0x6e20e400},
    };
    uint32_t opcode = opcodes[operation][type - PEXE_V16I8];
    if (opcode != 0)
        put_binary(assembler, opcode, type, result, left, right);
    return opcode != 0;
}

// `ins`. The lowest bit that is set in its field gives the size, and those above it the lane.
bool aarch64_replace_lane(struct assembler *assembler, enum pexe_type type, unsigned vector,
                          unsigned lane, struct operand element)
{
    unsigned size = 16 / pexe_types[type].lanes;
    aarch64_move(assembler, 4, register_operand(OWN_LEFT), element);
    aarch64_encode(assembler, 0x4e001c00, vector, OWN_LEFT, (2 * lane + 1) * size);
    return true;
}

// shl, ushr or sshr. One field holds the width plus a count to the left, or twice the width less a
// count to the right.
bool aarch64_shift_lanes(struct assembler *assembler, enum pexe_binary_operation operation,
                         unsigned lane_bits, unsigned result, struct operand source, unsigned count)
{
    static const uint32_t opcodes[] = {
        [PEXE_SHL] = 0x4f005400, [PEXE_LSHR] = 0x6f000400, [PEXE_ASHR] = 0x4f000400};
    uint32_t field = operation == PEXE_SHL ? lane_bits + count : 2 * lane_bits - count;
    aarch64_encode(assembler, opcodes[operation] | field << 16, result,
                   aarch64_in_register(assembler, 16, OWN_FLOAT, source), 0);
    return true;
}

// clang-format off
const struct operation_encoding aarch64_operations[] = {
    {"add.v2i64.",                    0x4ee08400, 0}, // add
    {"sub.v2i64.",                    0x6ee08400, 0}, // sub
    {"and.v2i64.",                    0x4e201c00, 0}, // and
    {"or.v2i64.",                     0x4ea01c00, 0}, // orr
    {"xor.v2i64.",                    0x6e201c00, 0}, // eor
    {"add.v2f64.",                    0x4e60d400, 0}, // fadd
    {"sub.v2f64.",                    0x4ee0d400, 0}, // fsub
    {"mul.v2f64.",                    0x6e60dc00, 0}, // fmul
    {"fdiv.v2f64.",                   0x6e60fc00, 0}, // fdiv
    {"add_saturated_signed.v16i8.",   0x4e200c00, 0}, // sqadd
    {"add_saturated_signed.v8i16.",   0x4e600c00, 0}, // sqadd
    {"sub_saturated_signed.v16i8.",   0x4e202c00, 0}, // sqsub
    {"sub_saturated_signed.v8i16.",   0x4e602c00, 0}, // sqsub
    {"add_saturated_unsigned.v16i8.", 0x6e200c00, 0}, // uqadd
    {"add_saturated_unsigned.v8i16.", 0x6e600c00, 0}, // uqadd
    {"sub_saturated_unsigned.v16i8.", 0x6e202c00, 0}, // uqsub
    {"sub_saturated_unsigned.v8i16.", 0x6e602c00, 0}, // uqsub
    {"average.v16i8.",                0x6e201400, 0}, // urhadd
    {"average.v8i16.",                0x6e601400, 0}, // urhadd
    {"mul_q15_saturated.",            0x6e60b400, 0}, // sqrdmulh
    {"mul_q15_truncated.",            0x4e60b400, 0}, // sqdmulh
    {"shuffle.",                      0x4e000000, 0}, // tbl
    {"look_up.",                      0x4e000000, 0}, // tbl
    {0},
};
// clang-format on

void aarch64_vector_instruction(struct assembler *assembler, uint32_t opcode, unsigned result,
                                struct operand left, struct operand right)
{
    put_binary(assembler, opcode, PEXE_V16I8, result, left, right);
}

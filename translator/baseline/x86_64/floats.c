// Floats and vectors, in SSE.
#include "translator/baseline/x86_64/x86_64.h"

enum {
    SECOND_SCRATCH = XMM14,
    COMPARE = ESCAPE_0F | 0xc2, // cmpps, cmpss or cmpsd, with one of these as its immediate
    COMPARE_EQUAL = 0,
    COMPARE_LESS = 1,
    COMPARE_LESS_OR_EQUAL = 2,
};

// The same four serve floats, doubles and vectors, with different prefixes.
static const uint8_t float_opcodes[] = {
    [PEXE_ADD] = 0x58, [PEXE_SUB] = 0x5c, [PEXE_MUL] = 0x59, [PEXE_SDIV] = 0x5e};

static unsigned scalar_opcode(enum pexe_type type, unsigned last_byte)
{
    return (type == PEXE_FLOAT ? PREFIX_F3 : PREFIX_F2) | ESCAPE_0F | last_byte;
}

// Returns the register in which the instruction leaves its result. An immediate may follow. A
// vector in memory would have to be aligned, so it is loaded first.
static struct operand begin_binary(struct assembler *assembler, unsigned opcode, unsigned size,
                                   unsigned result, struct operand left, struct operand right)
{
    if (operand_is_constant(right) || (size == 16 && operand_is_memory(right)))
        right = x86_64_load(assembler, size, OWN_FLOAT, right);
    bool is_in_the_way = operand_is(right, result) && !operand_is(left, result);
    struct operand work = x86_64_load(assembler, size, is_in_the_way ? OWN_FLOAT : result, left);
    x86_64_encode(assembler, opcode, work.base, right);
    return work;
}

static void put_binary(struct assembler *assembler, unsigned opcode, bool commutes, unsigned size,
                       unsigned result, struct operand left, struct operand right)
{
    struct operand work = commutes && operand_is(right, result)
                              ? begin_binary(assembler, opcode, size, result, right, left)
                              : begin_binary(assembler, opcode, size, result, left, right);
    x86_64_load(assembler, size, result, work);
}

static bool commutes(unsigned operation)
{
    return operation != PEXE_SUB && operation != PEXE_SDIV && operation != OPERATION_GREATER;
}

void x86_64_float_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                         unsigned result, struct operand left, struct operand right)
{
    put_binary(assembler, scalar_opcode(type, float_opcodes[operation]), commutes(operation),
               held_size(type), result, left, right);
}

// These instructions keep the rest of their destination, and so would wait for whatever last wrote
// it. Working in place avoids that.
static void put_in_place(struct assembler *assembler, unsigned last_byte, enum pexe_type type,
                         unsigned result, struct operand source)
{
    x86_64_encode(assembler, scalar_opcode(type, last_byte), result,
                  x86_64_load(assembler, held_size(type), result, source));
}

void x86_64_square_root(struct assembler *assembler, enum pexe_type type, unsigned result,
                        struct operand source)
{
    put_in_place(assembler, 0x51, type, result, source);
}

// `ucomiss` sets the flags as for unsigned integers, and sets zero, carry and parity for a NaN.
static void put_flag_compare(struct assembler *assembler, enum pexe_type type, struct operand left,
                             struct operand right)
{
    unsigned size = held_size(type);
    unsigned first = x86_64_in_register(assembler, size, OWN_FLOAT, left);
    x86_64_encode(assembler, (type == PEXE_DOUBLE ? PREFIX_66 : 0) | ESCAPE_0F | 0x2e, first,
                  x86_64_load_if_constant(assembler, size, SECOND_SCRATCH, right));
}

struct condition x86_64_float_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                      enum pexe_type type, struct operand left,
                                      struct operand right)
{
    static const uint8_t codes[] = {[PEXE_FLOAT_GREATER] = ABOVE,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_EQUAL] = ABOVE_OR_EQUAL,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_LESS] = NOT_EQUAL,
                                    [PEXE_FLOAT_GREATER | PEXE_FLOAT_LESS | PEXE_FLOAT_EQUAL] =
                                        NO_PARITY};
    if (predicate != PEXE_FLOAT_EQUAL) {
        put_flag_compare(assembler, type, left, right);
        return (struct condition){codes[predicate]};
    }
    // No one flag tells equal from unordered, so this goes through a mask.
    struct operand mask = begin_binary(assembler, scalar_opcode(type, COMPARE), held_size(type),
                                       SECOND_SCRATCH, left, right);
    assembler_put(assembler, COMPARE_EQUAL, 1);
    struct operand bits = x86_64_load(assembler, 4, OWN_GENERAL, mask);
    return x86_64_test_bits(assembler, PEXE_I32, bits, bits);
}

static void branch_if(struct assembler *assembler, unsigned code, struct label label)
{
    x86_64_branch(assembler, (struct condition){code}, label);
}

// `cvttss2si` gives the lowest integer for whatever is out of range, and for a NaN.
static struct operand put_truncation(struct assembler *assembler, enum pexe_type type,
                                     unsigned result, struct operand source)
{
    x86_64_encode(assembler, WIDE | scalar_opcode(type, 0x2c), result, source);
    return register_operand(result);
}

static void put_signed_saturation(struct assembler *assembler, enum pexe_type type, unsigned result,
                                  struct operand source)
{
    struct label done = assembler_new_label(assembler);
    source = x86_64_load_if_constant(assembler, held_size(type), OWN_FLOAT, source);
    struct operand value = put_truncation(assembler, type, result, source);
    // Subtracting one overflows for the lowest integer alone.
    x86_64_arithmetic(assembler, X86_64_CMP, 8, value, constant_operand(1));
    branch_if(assembler, NO_OVERFLOW, done);
    put_flag_compare(assembler, type, source, constant_operand(0));
    x86_64_select(assembler, (struct condition){PARITY}, PEXE_I64, result, constant_operand(0),
                  value);
    x86_64_select(assembler, (struct condition){ABOVE}, PEXE_I64, result,
                  constant_operand(INT64_MAX), value);
    assembler_place(assembler, done);
}

static void put_unsigned_saturation(struct assembler *assembler, enum pexe_type type,
                                    unsigned result, struct operand source)
{
    const uint64_t two_to_the_63 = type == PEXE_FLOAT ? 0x5f000000 : UINT64_C(0x43e0000000000000);
    struct label done = assembler_new_label(assembler);
    source = x86_64_load(assembler, held_size(type), OWN_FLOAT, source);
    struct operand value = x86_64_load(assembler, 8, result, constant_operand(0));
    put_flag_compare(assembler, type, source, constant_operand(0));
    branch_if(assembler, BELOW_OR_EQUAL, done);
    put_truncation(assembler, type, result, source);
    x86_64_test_bits(assembler, PEXE_I64, value, value);
    branch_if(assembler, NO_SIGN, done);

    x86_64_encode(
        assembler, scalar_opcode(type, float_opcodes[PEXE_SUB]), OWN_FLOAT,
        x86_64_load(assembler, held_size(type), SECOND_SCRATCH, constant_operand(two_to_the_63)));
    put_truncation(assembler, type, result, source);
    x86_64_encode(assembler, WIDE | ESCAPE_0F | 0xba, 7,
                  value); // btc: the old bit goes to the carry
    assembler_put(assembler, 63, 1);
    x86_64_select(assembler, (struct condition){BELOW}, PEXE_I64, result,
                  constant_operand(UINT64_MAX), value);
    assembler_place(assembler, done);
}

static void put_signed_to_float(struct assembler *assembler, enum pexe_type type, unsigned result,
                                struct operand source)
{
    source = x86_64_load_if_constant(assembler, 8, OWN_GENERAL, source);
    x86_64_load(assembler, 16, result, constant_operand(0)); // see put_in_place
    x86_64_encode(assembler, WIDE | scalar_opcode(type, 0x2a), result, source);
}

// A number with its top bit set is halved, and doubled again as a float. The bit that halving drops
// is kept in the lowest place, so that the rounding is the same.
static void put_unsigned_to_float(struct assembler *assembler, enum pexe_type type, unsigned result,
                                  struct operand source)
{
    struct label even = assembler_new_label(assembler), done = assembler_new_label(assembler);
    struct operand value = x86_64_load(assembler, 8, OWN_GENERAL, source);
    put_signed_to_float(assembler, type, result, value);
    x86_64_test_bits(assembler, PEXE_I64, value, value);
    branch_if(assembler, NO_SIGN, done);
    x86_64_encode(assembler, WIDE | 0xd1, 5, value); // shr: the dropped bit goes to the carry
    branch_if(assembler, ABOVE_OR_EQUAL, even);
    x86_64_arithmetic(assembler, X86_64_OR, 8, value, constant_operand(1));
    assembler_place(assembler, even);
    put_signed_to_float(assembler, type, result, value);
    x86_64_float_binary(assembler, PEXE_ADD, type, result, register_operand(result),
                        register_operand(result));
    assembler_place(assembler, done);
}

void x86_64_convert(struct assembler *assembler, enum pexe_cast cast, enum pexe_type type,
                    unsigned result, struct operand source)
{
    switch (cast) {
    case PEXE_FPTOSI: put_signed_saturation(assembler, type, result, source); break;
    case PEXE_FPTOUI: put_unsigned_saturation(assembler, type, result, source); break;
    case PEXE_SITOFP: put_signed_to_float(assembler, type, result, source); break;
    case PEXE_UITOFP: put_unsigned_to_float(assembler, type, result, source); break;
    default: put_in_place(assembler, 0x5a, type, result, source); break; // cvtss2sd or cvtsd2ss
    }
}

static bool put_float_vector_binary(struct assembler *assembler, unsigned operation,
                                    unsigned result, struct operand left, struct operand right)
{
    if (operation == PEXE_SREM)
        return false;
    if (operation < OPERATION_EQUAL) {
        put_binary(assembler, ESCAPE_0F | float_opcodes[operation], commutes(operation), 16, result,
                   left, right);
        return true;
    }
    static const uint8_t mirrored[] = {[OPERATION_EQUAL] = COMPARE_EQUAL,
                                       [OPERATION_GREATER] = COMPARE_LESS,
                                       [OPERATION_AT_LEAST] = COMPARE_LESS_OR_EQUAL};
    struct operand work = begin_binary(assembler, COMPARE, 16, result, right, left);
    assembler_put(assembler, mirrored[operation], 1);
    x86_64_load(assembler, 16, result, work);
    return true;
}

bool x86_64_vector_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                          unsigned result, struct operand left, struct operand right)
{
    // For lanes of 8, 16 and 32 bits. Those in the 0F38 map need SSE4.1.
    static const uint16_t opcodes[OPERATION_COUNT][3] = {
        [PEXE_ADD] = {0xfc, 0xfd, 0xfe},
        [PEXE_SUB] = {0xf8, 0xf9, 0xfa},
        [PEXE_MUL] = {0, 0xd5, ESCAPE_0F38 | 0x40},
        [PEXE_AND] = {0xdb, 0xdb, 0xdb},
        [PEXE_OR] = {0xeb, 0xeb, 0xeb},
        [PEXE_XOR] = {0xef, 0xef, 0xef},
        [OPERATION_EQUAL] = {0x74, 0x75, 0x76},
        [OPERATION_GREATER] = {0x64, 0x65, 0x66},
    };
    if (type == PEXE_V4FLOAT)
        return put_float_vector_binary(assembler, operation, result, left, right);
    if (operation == OPERATION_AT_LEAST && type != PEXE_V4I32) { // whether psubus leaves nothing
        x86_64_vector_instruction(assembler, ESCAPE_0F | (type == PEXE_V16I8 ? 0xd8 : 0xd9), result,
                                  right, left);
        return x86_64_vector_binary(assembler, OPERATION_EQUAL, type, result,
                                    register_operand(result), constant_operand(0));
    }
    unsigned opcode = opcodes[operation][type - PEXE_V16I8];
    bool needs_extension = opcode & ESCAPE_0F38;
    if (opcode == 0 || (needs_extension && !(assembler->extensions & HAS_SSE4_1)))
        return false;
    put_binary(assembler, PREFIX_66 | (needs_extension ? opcode : ESCAPE_0F | opcode),
               commutes(operation), 16, result, left, right);
    return true;
}

// pinsrb, pinsrw or pinsrd
bool x86_64_replace_lane(struct assembler *assembler, enum pexe_type type, unsigned vector,
                         unsigned lane, struct operand element)
{
    if (type != PEXE_V8I16 && !(assembler->extensions & HAS_SSE4_1))
        return false;
    unsigned opcode = ESCAPE_0F3A | (type == PEXE_V16I8 ? 0x20 : 0x22);
    x86_64_encode(assembler, PREFIX_66 | (type == PEXE_V8I16 ? ESCAPE_0F | 0xc4 : opcode), vector,
                  x86_64_load(assembler, 4, OWN_GENERAL, element));
    assembler_put(assembler, lane, 1);
    return true;
}

// There are no shifts of bytes, and no psraq.
bool x86_64_shift_lanes(struct assembler *assembler, enum pexe_binary_operation operation,
                        unsigned lane_bits, unsigned result, struct operand source, unsigned count)
{
    static const uint8_t fields[] = {[PEXE_SHL] = 6, [PEXE_LSHR] = 2, [PEXE_ASHR] = 4};
    if (lane_bits == 8 || (lane_bits == 64 && operation == PEXE_ASHR))
        return false;
    x86_64_encode(assembler, PREFIX_66 | ESCAPE_0F | (0x71 + lane_bits / 32), fields[operation],
                  x86_64_load(assembler, 16, result, source));
    assembler_put(assembler, count, 1);
    return true;
}

// A processor with SSE4.1 has SSSE3 too.
// clang-format off
const struct operation_encoding x86_64_operations[] = {
    {"add.v2i64.",                    ESCAPE_0F | 0xd4, 0}, // paddq
    {"sub.v2i64.",                    ESCAPE_0F | 0xfb, 0}, // psubq
    {"and.v2i64.",                    ESCAPE_0F | 0xdb, 0}, // pand
    {"or.v2i64.",                     ESCAPE_0F | 0xeb, 0}, // por
    {"xor.v2i64.",                    ESCAPE_0F | 0xef, 0}, // pxor
    {"add.v2f64.",                    ESCAPE_0F | 0x58, 0}, // addpd
    {"sub.v2f64.",                    ESCAPE_0F | 0x5c, 0}, // subpd
    {"mul.v2f64.",                    ESCAPE_0F | 0x59, 0}, // mulpd
    {"fdiv.v2f64.",                   ESCAPE_0F | 0x5e, 0}, // divpd
    {"add_saturated_signed.v16i8.",   ESCAPE_0F | 0xec, 0}, // paddsb
    {"add_saturated_signed.v8i16.",   ESCAPE_0F | 0xed, 0}, // paddsw
    {"sub_saturated_signed.v16i8.",   ESCAPE_0F | 0xe8, 0}, // psubsb
    {"sub_saturated_signed.v8i16.",   ESCAPE_0F | 0xe9, 0}, // psubsw
    {"add_saturated_unsigned.v16i8.", ESCAPE_0F | 0xdc, 0}, // paddusb
    {"add_saturated_unsigned.v8i16.", ESCAPE_0F | 0xdd, 0}, // paddusw
    {"sub_saturated_unsigned.v16i8.", ESCAPE_0F | 0xd8, 0}, // psubusb
    {"sub_saturated_unsigned.v8i16.", ESCAPE_0F | 0xd9, 0}, // psubusw
    {"average.v16i8.",                ESCAPE_0F | 0xe0, 0}, // pavgb
    {"average.v8i16.",                ESCAPE_0F | 0xe3, 0}, // pavgw
    {"narrow_signed.v8i16.",          ESCAPE_0F | 0x63, 0}, // packsswb
    {"narrow_signed.v4i32.",          ESCAPE_0F | 0x6b, 0}, // packssdw
    {"narrow_unsigned.v8i16.",        ESCAPE_0F | 0x67, 0}, // packuswb
    {"mul_high_signed.",              ESCAPE_0F | 0xe5, 0}, // pmulhw
    {"mul_high_unsigned.",            ESCAPE_0F | 0xe4, 0}, // pmulhuw
    {"dot_words.",                    ESCAPE_0F | 0xf5, 0}, // pmaddwd
    {"sum_differences.",              ESCAPE_0F | 0xf6, 0}, // psadbw
    {"shuffle.",                      ESCAPE_0F38 | 0x00, HAS_SSE4_1}, // pshufb
    {"look_up_wrapping.",             ESCAPE_0F38 | 0x00, HAS_SSE4_1}, // pshufb
    {"dot_bytes.",                    ESCAPE_0F38 | 0x04, HAS_SSE4_1}, // pmaddubsw
    {"mul_q15.",                      ESCAPE_0F38 | 0x0b, HAS_SSE4_1}, // pmulhrsw
    {"narrow_unsigned.v4i32.",        ESCAPE_0F38 | 0x2b, HAS_SSE4_1}, // packusdw
    {0},
};
// clang-format on

void x86_64_vector_instruction(struct assembler *assembler, uint32_t opcode, unsigned result,
                               struct operand left, struct operand right)
{
    put_binary(assembler, PREFIX_66 | opcode, false, 16, result, left, right);
}

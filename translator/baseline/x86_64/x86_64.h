// What the files for x86-64 share. The code needs nothing past SSE2, apart from two extensions that
// it uses if the processor has them. Intel's manual, volume 2, gives the opcodes.
#pragma once

#include "translator/baseline/instruction_set.h"

// clang-format off
enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0 = FIRST_FLOAT_REGISTER, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7,
    XMM12 = XMM0 + 12, XMM13, XMM14, XMM15
};

// The codes of conditions.
enum {
    OVERFLOW, NO_OVERFLOW, BELOW, ABOVE_OR_EQUAL, EQUAL, NOT_EQUAL, BELOW_OR_EQUAL, ABOVE,
    SIGN, NO_SIGN, PARITY, NO_PARITY, LESS, GREATER_OR_EQUAL, LESS_OR_EQUAL, GREATER
};
// clang-format on

// The registers that only this folder uses.
enum {
    OWN_GENERAL = RAX,
    OWN_FLOAT = XMM13
};

enum {
    HAS_SSE4_1 = 1,
    HAS_POPCNT = 2
};

// An opcode is its last byte, plus any of these.
enum {
    ESCAPE_0F = 1 << 8,
    ESCAPE_0F38 = 2 << 8,
    ESCAPE_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F2 = 1 << 11,
    PREFIX_F3 = 1 << 12,
    PREFIX_LOCK = 1 << 13,
    WIDE = 1 << 14,           // the operands have 64 bits
    BYTE_REGISTERS = 1 << 15, // registers 4 to 7 are spl to dil, and not ah to bh
};

static inline unsigned wide_if(bool is_wide)
{
    return is_wide ? WIDE : 0;
}

// Many instructions have an even opcode for bytes, and the next one for the other sizes.
static inline unsigned sized_opcode(unsigned byte_opcode, unsigned size)
{
    if (size == 1)
        return byte_opcode | BYTE_REGISTERS;
    return (byte_opcode + 1) | (size == 2 ? PREFIX_66 : wide_if(size == 8));
}

// Whether an operand of `size` bytes can be in the instruction, as 32 bits that are sign-extended.
static inline bool is_immediate(struct operand operand, unsigned size)
{
    return operand_is_constant(operand) && (size < 8 || operand.value == (int32_t)operand.value);
}

// encode.c. `field` is a register, or more of the opcode. Any immediate is to follow.
void x86_64_encode(struct assembler *assembler, unsigned opcode, unsigned field,
                   struct operand operand);
// For the instructions that have a register in their last byte.
void x86_64_encode_short(struct assembler *assembler, unsigned opcode, unsigned number);
void x86_64_branch(struct assembler *assembler, struct condition condition, struct label label);

// moves.c
void x86_64_move(struct assembler *assembler, unsigned size, struct operand to,
                 struct operand from);
void x86_64_extend(struct assembler *assembler, bool is_signed, unsigned size, enum pexe_type type,
                   unsigned result, struct operand source);
void x86_64_take_address(struct assembler *assembler, unsigned result, struct operand memory);

static inline struct operand x86_64_load(struct assembler *assembler, unsigned size, unsigned to,
                                         struct operand from)
{
    x86_64_move(assembler, size, register_operand(to), from);
    return register_operand(to);
}

// Gives a register or memory.
static inline struct operand x86_64_load_if_constant(struct assembler *assembler, unsigned size,
                                                     unsigned spare, struct operand operand)
{
    return operand_is_constant(operand) ? x86_64_load(assembler, size, spare, operand) : operand;
}

static inline unsigned x86_64_in_register(struct assembler *assembler, unsigned size,
                                          unsigned spare, struct operand operand)
{
    return operand_is_register(operand) ? operand.base
                                        : x86_64_load(assembler, size, spare, operand).base;
}

// integers.c. The rest are as struct instruction_set describes them.
enum x86_64_arithmetic {
    X86_64_ADD = 0,
    X86_64_OR = 1,
    X86_64_AND = 4,
    X86_64_SUB = 5,
    X86_64_XOR = 6,
    X86_64_CMP = 7
};

// The left operand is changed in place. One of them is a register, or the right one an immediate.
void x86_64_arithmetic(struct assembler *assembler, enum x86_64_arithmetic operation, unsigned size,
                       struct operand left, struct operand right);
void x86_64_integer_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                           unsigned result, struct operand left, struct operand right);
bool x86_64_integer_unary(struct assembler *assembler, enum pexe_intrinsic intrinsic,
                          enum pexe_type type, unsigned result, struct operand source);
struct condition x86_64_integer_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                        enum pexe_type type, struct operand left,
                                        struct operand right);
struct condition x86_64_test_bits(struct assembler *assembler, enum pexe_type type,
                                  struct operand left, struct operand right);
void x86_64_select(struct assembler *assembler, struct condition condition, enum pexe_type type,
                   unsigned result, struct operand if_true, struct operand if_false);
void x86_64_take_condition(struct assembler *assembler, struct condition condition,
                           unsigned result);

// floats.c
void x86_64_float_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                         unsigned result, struct operand left, struct operand right);
void x86_64_square_root(struct assembler *assembler, enum pexe_type type, unsigned result,
                        struct operand source);
struct condition x86_64_float_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                      enum pexe_type type, struct operand left,
                                      struct operand right);
void x86_64_convert(struct assembler *assembler, enum pexe_cast cast, enum pexe_type type,
                    unsigned result, struct operand source);
bool x86_64_vector_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                          unsigned result, struct operand left, struct operand right);
bool x86_64_replace_lane(struct assembler *assembler, enum pexe_type type, unsigned vector,
                         unsigned lane, struct operand element);
bool x86_64_shift_lanes(struct assembler *assembler, enum pexe_binary_operation operation,
                        unsigned lane_bits, unsigned result, struct operand source, unsigned count);
extern const struct operation_encoding x86_64_operations[];
void x86_64_vector_instruction(struct assembler *assembler, uint32_t opcode, unsigned result,
                               struct operand left, struct operand right);

// What the files for AArch64 share. The code needs nothing past ARMv8.0. The Arm Architecture
// Reference Manual, part C, gives the encodings.
#pragma once

#include "translator/baseline/instruction_set.h"

enum {
    // The registers that only this folder uses: two for operands, and two for addresses and for
    // whatever else an operation needs.
    OWN_LEFT = 12,
    OWN_RIGHT = 14,
    OWN_OFFSET = 13,
    OWN_ADDRESS = 17,
    OWN_FLOAT = FIRST_FLOAT_REGISTER + 29,
    SECOND_FLOAT_SCRATCH = FIRST_FLOAT_REGISTER + 30,

    THREAD_STATE = 28,
    LINK = 30,
    STACK_POINTER = 31, // in an address, and in an addition of a constant
    ZERO = 31,          // elsewhere
};

// The codes of conditions.
// clang-format off
enum {
    EQUAL, NOT_EQUAL, HIGHER_OR_SAME, LOWER, MINUS, PLUS, OVERFLOW, NO_OVERFLOW,
    HIGHER, LOWER_OR_SAME, GREATER_OR_EQUAL, LESS, GREATER, LESS_OR_EQUAL
};
// clang-format on

// The bit that makes an integer instruction work on 64 bits.
static inline uint32_t wide_bit(unsigned size)
{
    return size == 8 ? UINT32_C(1) << 31 : 0;
}

// The two bits that give the size of a load or a store.
static inline uint32_t size_bits(unsigned size)
{
    return (uint32_t)__builtin_ctz(size) << 30;
}

// Nearly every instruction has its registers in the same three places. Pass zero for one that it
// lacks.
static inline void aarch64_encode(struct assembler *assembler, uint32_t opcode, unsigned result,
                                  unsigned left, unsigned right)
{
    assembler_put(assembler, opcode | (right & 31) << 16 | (left & 31) << 5 | (result & 31), 4);
}

// moves.c. The rest are as struct instruction_set describes them.
// Either register may be the stack pointer.
void aarch64_add_constant(struct assembler *assembler, unsigned size, unsigned result,
                          unsigned source, int64_t constant);
void aarch64_move(struct assembler *assembler, unsigned size, struct operand to,
                  struct operand from);
void aarch64_extend(struct assembler *assembler, bool is_signed, unsigned size, enum pexe_type type,
                    unsigned result, struct operand source);
void aarch64_take_address(struct assembler *assembler, unsigned result, struct operand memory);

// The register that an operand is in, after moving it to `spare` if it is in none.
static inline unsigned aarch64_in_register(struct assembler *assembler, unsigned size,
                                           unsigned spare, struct operand operand)
{
    if (operand_is_register(operand))
        return operand.base;
    aarch64_move(assembler, size, register_operand(spare), operand);
    return spare;
}

// integers.c
void aarch64_integer_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                            unsigned result, struct operand left, struct operand right);
bool aarch64_integer_unary(struct assembler *assembler, enum pexe_intrinsic intrinsic,
                           enum pexe_type type, unsigned result, struct operand source);
struct condition aarch64_integer_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                         enum pexe_type type, struct operand left,
                                         struct operand right);
struct condition aarch64_test_bits(struct assembler *assembler, enum pexe_type type,
                                   struct operand left, struct operand right);
void aarch64_select(struct assembler *assembler, struct condition condition, enum pexe_type type,
                    unsigned result, struct operand if_true, struct operand if_false);
void aarch64_take_condition(struct assembler *assembler, struct condition condition,
                            unsigned result);

// floats.c
void aarch64_float_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                          unsigned result, struct operand left, struct operand right);
void aarch64_square_root(struct assembler *assembler, enum pexe_type type, unsigned result,
                         struct operand source);
struct condition aarch64_float_compare(struct assembler *assembler, enum pexe_predicate predicate,
                                       enum pexe_type type, struct operand left,
                                       struct operand right);
void aarch64_convert(struct assembler *assembler, enum pexe_cast cast, enum pexe_type type,
                     unsigned result, struct operand source);
bool aarch64_vector_binary(struct assembler *assembler, unsigned operation, enum pexe_type type,
                           unsigned result, struct operand left, struct operand right);
bool aarch64_replace_lane(struct assembler *assembler, enum pexe_type type, unsigned vector,
                          unsigned lane, struct operand element);
bool aarch64_shift_lanes(struct assembler *assembler, enum pexe_binary_operation operation,
                         unsigned lane_bits, unsigned result, struct operand source,
                         unsigned count);
extern const struct operation_encoding aarch64_operations[];
void aarch64_vector_instruction(struct assembler *assembler, uint32_t opcode, unsigned result,
                                struct operand left, struct operand right);

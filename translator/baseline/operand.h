// Where a machine instruction finds a value, or puts one.
#pragma once

#include "pexe/types.h"

// General registers have the processor's own numbers. Those for floats and vectors follow, so a set
// of registers fits in a uint64_t.
enum {
    FIRST_FLOAT_REGISTER = 32,
    REGISTER_COUNT = 64,
    NO_REGISTER = 255
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))
#define REGISTER_RANGE(first, last)                                                                \
    ((REGISTER_BIT(last) - REGISTER_BIT(first)) | REGISTER_BIT(last))
#define GENERAL_REGISTERS REGISTER_RANGE(0, FIRST_FLOAT_REGISTER - 1)
#define FLOAT_REGISTERS (~GENERAL_REGISTERS)

// Removes the lowest register from a set that is not empty.
static inline unsigned take_register(uint64_t *set)
{
    unsigned number = (unsigned)__builtin_ctzll(*set);
    *set &= *set - 1;
    return number;
}

enum operand_kind {
    OPERAND_CONSTANT, // the bits are in `value`; the only constant vector is zero
    OPERAND_REGISTER, // `base`
    // The rest are memory at base + (index << shift) + value. Either register may be absent.
    OPERAND_NATIVE, // a sum of 64 bits, which always has a base
    OPERAND_GUEST,  // a sum of 32 bits, which wraps
    OPERAND_THREAD, // an offset in the struct guest_thread_state, with no registers
};

struct operand {
    uint8_t kind;
    uint8_t base, index, shift;
    int64_t value;
};

static inline struct operand constant_operand(uint64_t bits)
{
    return (struct operand){OPERAND_CONSTANT, NO_REGISTER, NO_REGISTER, 0, (int64_t)bits};
}

static inline struct operand register_operand(unsigned number)
{
    return (struct operand){OPERAND_REGISTER, (uint8_t)number, NO_REGISTER, 0, 0};
}

static inline struct operand native_operand(unsigned base, int64_t offset)
{
    return (struct operand){OPERAND_NATIVE, (uint8_t)base, NO_REGISTER, 0, offset};
}

static inline struct operand guest_operand(unsigned base, uint32_t offset)
{
    return (struct operand){OPERAND_GUEST, (uint8_t)base, NO_REGISTER, 0, offset};
}

static inline struct operand thread_operand(size_t offset)
{
    return (struct operand){OPERAND_THREAD, NO_REGISTER, NO_REGISTER, 0, (int64_t)offset};
}

static inline struct operand indexed_operand(struct operand memory, unsigned index, unsigned shift)
{
    memory.index = (uint8_t)index;
    memory.shift = (uint8_t)shift;
    return memory;
}

static inline struct operand offset_operand(struct operand memory, int64_t offset)
{
    memory.value += offset;
    return memory;
}

static inline bool operand_is_constant(struct operand operand)
{
    return operand.kind == OPERAND_CONSTANT;
}

static inline bool operand_is_register(struct operand operand)
{
    return operand.kind == OPERAND_REGISTER;
}

static inline bool operand_is_memory(struct operand operand)
{
    return operand.kind >= OPERAND_NATIVE;
}

static inline bool operand_is(struct operand operand, unsigned number)
{
    return operand_is_register(operand) && operand.base == number;
}

// Whether writing the register would change what the operand means.
static inline bool operand_uses(struct operand operand, unsigned number)
{
    return operand.base == number || operand.index == number;
}

static inline bool operands_are_equal(struct operand left, struct operand right)
{
    return left.kind == right.kind && left.base == right.base && left.index == right.index &&
           left.shift == right.shift && left.value == right.value;
}

static inline bool lives_in_float_register(enum pexe_type type)
{
    return type >= PEXE_FLOAT;
}

// The bytes that a value takes in memory. A vector of booleans is a mask, as it is in a call.
static inline unsigned memory_size(enum pexe_type type)
{
    return pexe_is_vector(type) ? 16 : (pexe_types[type].element_bits + 7) / 8;
}

// The bytes that a value takes in a register, or in the native frame. An integer is always
// zero-extended: to the whole of its register, or to at least 32 bits of the frame.
static inline unsigned held_size(enum pexe_type type)
{
    return type <= PEXE_I32 ? 4 : memory_size(type);
}

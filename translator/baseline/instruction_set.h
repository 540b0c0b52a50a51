// All that the baseline compiler knows of a processor: its registers, and how to encode about two
// dozen simple operations. x86_64/ and aarch64/ each fill one of these in.
//
// An operation takes operands of any kind unless it says otherwise, and at most one is guest
// memory. The result goes to a register, which an operand may use too. To make that so, each target
// has a few registers of its own, which the rest of the compiler never mentions. Integers here are
// i32 or i64; narrower ones are dealt with in generate/scalars.c.
#pragma once

#include "translator/baseline/assembler.h"
#include "translator/baseline/operand.h"

// The outcome of a comparison, in the target's own encoding. It lasts through `move` and no other
// operation. Flipping the lowest bit gives the opposite condition.
struct condition {
    unsigned code;
};

enum {
    CONDITION_ALWAYS = 16,
    CONDITION_NEVER
};

static inline struct condition opposite_condition(struct condition condition)
{
    return (struct condition){condition.code ^ 1};
}

// These extend enum pexe_binary_operation.
enum {
    OPERATION_ROTATE_RIGHT = PEXE_XOR + 1, // by a constant
    // For vectors only. A comparison gives a mask.
    OPERATION_EQUAL,
    OPERATION_GREATER,  // as signed integers, or as floats
    OPERATION_AT_LEAST, // as unsigned integers, or as floats
    OPERATION_COUNT
};

enum transfer {
    TRANSFER_CALL,
    TRANSFER_JUMP
};

struct register_list {
    unsigned count;
    uint8_t numbers[8];
};

struct register_facts {
    uint64_t allocatable; // for the function's values
    uint64_t preserved;   // across a call; these are all general registers
    uint64_t always_saved;
    uint8_t dwarf_numbers[FIRST_FLOAT_REGISTER]; // of those two sets, in the same order
    uint8_t stack_pointer;
    uint8_t return_address_size; // what a call pushes

    struct register_list general_arguments, float_arguments;
    uint8_t general_result, float_result;
    uint8_t callee; // can hold the address to call while the arguments are in place

    // For the code of one instruction. The first two hold a result that has no register and an
    // address that has none. A division, a shift by a variable and an atomic operation may
    // overwrite both. Any operation but `move` may overwrite the last.
    uint8_t result_scratch, address_scratch, float_scratch, second_float_scratch;
};

// An instruction that computes a reserved operation on two whole vectors. The row for "shuffle."
// gives the bytes of the left one that the right one names, or zero for the index 0x80.
struct operation_encoding {
    const char *start; // of the function's name, after the prefix; null ends a list
    uint32_t opcode;
    uint32_t extensions; // that it needs
};

struct instruction_set {
    struct register_facts registers;
    const char *const *extension_names; // as in protocol/cpu.h; the list ends with null
    label_patcher *patch;

    // Moves 1, 2, 4, 8 or 16 bytes to a register or to memory; fewer than 4 never go from one
    // register to another. A move from a place to itself does nothing, and any other fills out a
    // general register with zeros.
    void (*move)(struct assembler *, unsigned size, struct operand to, struct operand from);
    // Widens the low `size` bytes to `type`.
    void (*extend)(struct assembler *, bool is_signed, unsigned size, enum pexe_type type,
                   unsigned result, struct operand source);
    // Gives the address of native or guest memory.
    void (*take_address)(struct assembler *, unsigned result, struct operand memory);
    void (*take_label_address)(struct assembler *, unsigned result, struct label label);
    void (*take_image_address)(struct assembler *, unsigned result);

    // A shift is by the count modulo the width. A division must not be one that traps.
    void (*integer_binary)(struct assembler *, unsigned operation, enum pexe_type type,
                           unsigned result, struct operand left, struct operand right);
    // bswap, ctpop, ctlz or cttz. Fails for a ctpop that the processor lacks.
    bool (*integer_unary)(struct assembler *, enum pexe_intrinsic intrinsic, enum pexe_type type,
                          unsigned result, struct operand source);
    // The left operand is no constant.
    struct condition (*integer_compare)(struct assembler *, enum pexe_predicate predicate,
                                        enum pexe_type type, struct operand left,
                                        struct operand right);
    // Whether they have a bit in common. The left operand is no constant.
    struct condition (*test_bits)(struct assembler *, enum pexe_type type, struct operand left,
                                  struct operand right);
    // Neither choice is guest memory.
    void (*select)(struct assembler *, struct condition condition, enum pexe_type type,
                   unsigned result, struct operand if_true, struct operand if_false);
    void (*take_condition)(struct assembler *, struct condition condition, unsigned result);

    // Any but the remainder.
    void (*float_binary)(struct assembler *, unsigned operation, enum pexe_type type,
                         unsigned result, struct operand left, struct operand right);
    void (*square_root)(struct assembler *, enum pexe_type type, unsigned result,
                        struct operand source);
    // The predicate is not satisfied by unordered operands, and not by a lesser left one alone.
    struct condition (*float_compare)(struct assembler *, enum pexe_predicate predicate,
                                      enum pexe_type type, struct operand left,
                                      struct operand right);
    // Converts `type` to the other float type, or to or from an i64, which saturates.
    void (*convert)(struct assembler *, enum pexe_cast cast, enum pexe_type type, unsigned result,
                    struct operand source);

    // These three fail, with no code, where the processor has no such instruction. The type is not
    // one of booleans, and `element` does not use `vector`.
    bool (*vector_binary)(struct assembler *, unsigned operation, enum pexe_type type,
                          unsigned result, struct operand left, struct operand right);
    bool (*replace_lane)(struct assembler *, enum pexe_type type, unsigned vector, unsigned lane,
                         struct operand element);
    // The count is above zero, and below the width.
    bool (*shift_lanes)(struct assembler *, enum pexe_binary_operation operation,
                        unsigned lane_bits, unsigned result, struct operand source, unsigned count);
    const struct operation_encoding *operations;
    void (*vector_instruction)(struct assembler *, uint32_t opcode, unsigned result,
                               struct operand left, struct operand right);

    // `address` holds an aligned guest address, and no other operand is guest memory or a scratch
    // register. The result is the old value.
    void (*atomic_load)(struct assembler *, unsigned size, unsigned result, unsigned address);
    void (*atomic_store)(struct assembler *, enum pexe_memory_order order, unsigned size,
                         unsigned address, struct operand value);
    void (*atomic_update)(struct assembler *, enum pexe_atomic_operation operation, unsigned size,
                          unsigned result, unsigned address, struct operand value);
    void (*compare_exchange)(struct assembler *, unsigned size, unsigned result, unsigned address,
                             struct operand expected, struct operand desired);
    void (*fence)(struct assembler *, enum pexe_memory_order order);

    // The condition may be CONDITION_ALWAYS, as it may nowhere else here.
    void (*branch)(struct assembler *, struct condition condition, struct label label);
    // Subtracts less than 4096 from 32 bits in memory, and tells whether that left them negative.
    struct condition (*count_down)(struct assembler *, struct operand counter, uint32_t amount);
    // The address is in a register, or in the thread's state.
    void (*transfer)(struct assembler *, enum transfer transfer, struct operand address);
    void (*transfer_to_routine)(struct assembler *, enum transfer transfer, uint32_t routine);
    void (*return_to_caller)(struct assembler *);
    // The stack pointer changes in the last instruction, and only there.
    void (*move_stack_pointer)(struct assembler *, int32_t distance);
};

extern const struct instruction_set x86_64_instruction_set, aarch64_instruction_set;

// Atomics, transfers of control, and the table of it all.
#include "translator/baseline/aarch64/aarch64.h"

#define BRANCH 0x14000000U
#define BRANCH_AND_LINK 0x94000000U
#define CONDITIONAL_BRANCH 0x54000000U
#define ADDRESS 0x10000000U // adr

// Some instructions have a distance of 19 bits, counted in instructions, at this place.
#define NEAR_DISTANCE(instructions) (((uint32_t)(instructions) & 0x7ffff) << 5)

static void put_word(struct assembler *assembler, uint32_t word)
{
    assembler_put(assembler, word, sizeof word);
}

static void branch(struct assembler *assembler, struct condition condition, struct label label)
{
    uint32_t word = BRANCH;
    if (condition.code != CONDITION_ALWAYS && assembler->reaches_far)
        put_word(assembler,
                 CONDITIONAL_BRANCH | NEAR_DISTANCE(2) | opposite_condition(condition).code);
    else if (condition.code != CONDITION_ALWAYS)
        word = CONDITIONAL_BRANCH | condition.code;
    assembler_use(assembler, label);
    put_word(assembler, word);
}

// The far form jumps over a word that holds the distance from itself to the label.
static void take_label_address(struct assembler *assembler, unsigned result, struct label label)
{
    if (!assembler->reaches_far) {
        assembler_use(assembler, label);
        put_word(assembler, ADDRESS | result);
        return;
    }
    put_word(assembler, ADDRESS | NEAR_DISTANCE(2) | OWN_ADDRESS);
    put_word(assembler, BRANCH | 2);
    assembler_use(assembler, label);
    put_word(assembler, 0);
    aarch64_extend(assembler, true, 4, PEXE_I64, result, native_operand(OWN_ADDRESS, 0));
    aarch64_integer_binary(assembler, PEXE_ADD, PEXE_I64, result, register_operand(result),
                           register_operand(OWN_ADDRESS));
}

static bool patch(uint8_t *place, int64_t distance)
{
    uint32_t word;
    memcpy(&word, place, sizeof word);
    int64_t reach = word == 0 || word == BRANCH ? 1 << 27 : 1 << 20;
    if (word == 0)
        word = (uint32_t)distance;
    else if (word == BRANCH)
        word |= (uint32_t)(distance / 4) & 0x3ffffff;
    else
        word |= NEAR_DISTANCE(distance / 4);
    memcpy(place, &word, sizeof word);
    return distance >= -reach && distance < reach;
}

// adrp
static void take_image_address(struct assembler *assembler, unsigned result)
{
    assembler_add_fixup(assembler, FIXUP_PAGE_21, FIXUP_TO_IMAGE, 0);
    put_word(assembler, 0x90000000 | result);
}

// Every atomic access acquires and releases, which serves for each order that a pexe can ask for.
#define LOAD_ACQUIRE 0x08dffc00U
#define STORE_RELEASE 0x089ffc00U
#define LOAD_EXCLUSIVE 0x085ffc00U
#define STORE_EXCLUSIVE 0x0800fc00U

static enum pexe_type atomic_type(unsigned size)
{
    return size == 8 ? PEXE_I64 : PEXE_I32;
}

static unsigned atomic_operand(struct assembler *assembler, unsigned size, unsigned spare,
                               struct operand value)
{
    return aarch64_in_register(assembler, held_size(atomic_type(size)), spare, value);
}

static void atomic_load(struct assembler *assembler, unsigned size, unsigned result,
                        unsigned address)
{
    aarch64_encode(assembler, LOAD_ACQUIRE | size_bits(size), result, address, 0);
}

static void atomic_store(struct assembler *assembler, enum pexe_memory_order order, unsigned size,
                         unsigned address, struct operand value)
{
    (void)order;
    aarch64_encode(assembler, STORE_RELEASE | size_bits(size),
                   atomic_operand(assembler, size, OWN_RIGHT, value), address, 0);
}

// No other access may come between this and end_exclusive. The old value goes to OWN_ADDRESS.
static uint32_t begin_exclusive(struct assembler *assembler, unsigned size, unsigned address)
{
    uint32_t start = assembler_offset(assembler);
    aarch64_encode(assembler, LOAD_EXCLUSIVE | size_bits(size), OWN_ADDRESS, address, 0);
    return start;
}

// The `cbnz` starts again if the store failed.
static void end_exclusive(struct assembler *assembler, uint32_t start, unsigned size,
                          unsigned address, unsigned value)
{
    aarch64_encode(assembler, STORE_EXCLUSIVE | size_bits(size), value, address, OWN_OFFSET);
    int64_t distance = (int64_t)start - assembler_offset(assembler);
    put_word(assembler, 0x35000000 | NEAR_DISTANCE(distance / 4) | OWN_OFFSET);
}

static void atomic_update(struct assembler *assembler, enum pexe_atomic_operation operation,
                          unsigned size, unsigned result, unsigned address, struct operand value)
{
    static const uint8_t operations[] = {[PEXE_ATOMIC_ADD] = PEXE_ADD,
                                         [PEXE_ATOMIC_SUB] = PEXE_SUB,
                                         [PEXE_ATOMIC_OR] = PEXE_OR,
                                         [PEXE_ATOMIC_AND] = PEXE_AND,
                                         [PEXE_ATOMIC_XOR] = PEXE_XOR};
    struct operand old = register_operand(OWN_ADDRESS);
    unsigned stored = atomic_operand(assembler, size, OWN_RIGHT, value);
    uint32_t start = begin_exclusive(assembler, size, address);
    if (operation != PEXE_ATOMIC_EXCHANGE) {
        aarch64_integer_binary(assembler, operations[operation], atomic_type(size), OWN_LEFT, old,
                               register_operand(stored));
        stored = OWN_LEFT;
    }
    end_exclusive(assembler, start, size, address, stored);
    aarch64_move(assembler, 8, register_operand(result), old);
}

static void compare_exchange(struct assembler *assembler, unsigned size, unsigned result,
                             unsigned address, struct operand expected, struct operand desired)
{
    struct operand old = register_operand(OWN_ADDRESS);
    struct label done = assembler_new_label(assembler);
    unsigned wanted = atomic_operand(assembler, size, OWN_LEFT, expected);
    unsigned stored = atomic_operand(assembler, size, OWN_RIGHT, desired);
    uint32_t start = begin_exclusive(assembler, size, address);
    branch(assembler,
           aarch64_integer_compare(assembler, PEXE_NE, atomic_type(size), old,
                                   register_operand(wanted)),
           done);
    end_exclusive(assembler, start, size, address, stored);
    assembler_place(assembler, done);
    aarch64_move(assembler, 8, register_operand(result), old);
}

// dmb ishld, or dmb ish
static void fence(struct assembler *assembler, enum pexe_memory_order order)
{
    put_word(assembler, order == PEXE_ACQUIRE ? 0xd50339bf : 0xd5033bbf);
}

// subs
static struct condition count_down(struct assembler *assembler, struct operand counter,
                                   uint32_t amount)
{
    unsigned left = aarch64_in_register(assembler, 4, OWN_LEFT, counter);
    aarch64_encode(assembler, 0x71000000 | amount << 10, left, left, 0);
    aarch64_move(assembler, 4, counter, register_operand(left));
    return (struct condition){MINUS};
}

// blr or br
static void transfer(struct assembler *assembler, enum transfer kind, struct operand address)
{
    aarch64_encode(assembler, kind == TRANSFER_CALL ? 0xd63f0000 : 0xd61f0000, 0,
                   aarch64_in_register(assembler, 8, OWN_ADDRESS, address), 0);
}

static void transfer_to_routine(struct assembler *assembler, enum transfer kind, uint32_t routine)
{
    assembler_add_fixup(assembler, FIXUP_BRANCH_26, FIXUP_TO_ROUTINE, routine);
    put_word(assembler, kind == TRANSFER_CALL ? BRANCH_AND_LINK : BRANCH);
}

static void return_to_caller(struct assembler *assembler)
{
    aarch64_encode(assembler, 0xd65f0000, 0, LINK, 0);
}

static void move_stack_pointer(struct assembler *assembler, int32_t distance)
{
    aarch64_add_constant(assembler, 8, STACK_POINTER, STACK_POINTER, distance);
}

#define V(number) (FIRST_FLOAT_REGISTER + (number))
#define PRESERVED REGISTER_RANGE(19, 27)

// A call preserves only half of each of v8 to v15, so those are left alone. So are x18, which
// belongs to the platform, and x29.
const struct instruction_set aarch64_instruction_set = {
    .registers =
        {
            .allocatable = REGISTER_RANGE(0, 11) | PRESERVED | REGISTER_RANGE(V(0), V(7)) |
                           REGISTER_RANGE(V(16), V(28)),
            .preserved = PRESERVED,
            .always_saved = REGISTER_BIT(LINK),
            .dwarf_numbers = {[19] = 19, 20, 21, 22, 23, 24, 25, 26, 27, [LINK] = LINK},
            .stack_pointer = STACK_POINTER,
            .general_arguments = {8, {0, 1, 2, 3, 4, 5, 6, 7}},
            .float_arguments = {8, {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)}},
            .general_result = 0,
            .float_result = V(0),
            .callee = 16,
            .result_scratch = 16,
            .address_scratch = 15,
            .float_scratch = V(31),
            .second_float_scratch = SECOND_FLOAT_SCRATCH,
        },
    .extension_names = (const char *const[]){NULL},
    .patch = patch,
    .move = aarch64_move,
    .extend = aarch64_extend,
    .take_address = aarch64_take_address,
    .take_label_address = take_label_address,
    .take_image_address = take_image_address,
    .integer_binary = aarch64_integer_binary,
    .integer_unary = aarch64_integer_unary,
    .integer_compare = aarch64_integer_compare,
    .test_bits = aarch64_test_bits,
    .select = aarch64_select,
    .take_condition = aarch64_take_condition,
    .float_binary = aarch64_float_binary,
    .square_root = aarch64_square_root,
    .float_compare = aarch64_float_compare,
    .convert = aarch64_convert,
    .vector_binary = aarch64_vector_binary,
    .replace_lane = aarch64_replace_lane,
    .shift_lanes = aarch64_shift_lanes,
    .operations = aarch64_operations,
    .vector_instruction = aarch64_vector_instruction,
    .atomic_load = atomic_load,
    .atomic_store = atomic_store,
    .atomic_update = atomic_update,
    .compare_exchange = compare_exchange,
    .fence = fence,
    .branch = branch,
    .count_down = count_down,
    .transfer = transfer,
    .transfer_to_routine = transfer_to_routine,
    .return_to_caller = return_to_caller,
    .move_stack_pointer = move_stack_pointer,
};

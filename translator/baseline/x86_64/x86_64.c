// Atomics, transfers of control, and the table of it all.
#include "translator/baseline/x86_64/x86_64.h"

static void atomic_load(struct assembler *assembler, unsigned size, unsigned result,
                        unsigned address)
{
    x86_64_load(assembler, size, result, guest_operand(address, 0));
}

static void put_exchange(struct assembler *assembler, unsigned size, unsigned address)
{
    x86_64_encode(assembler, sized_opcode(0x86, size), RAX, guest_operand(address, 0));
}

static void atomic_store(struct assembler *assembler, enum pexe_memory_order order, unsigned size,
                         unsigned address, struct operand value)
{
    if (order == PEXE_RELEASE) {
        x86_64_move(assembler, size, guest_operand(address, 0), value);
        return;
    }
    x86_64_load(assembler, size < 4 ? 4 : size, RAX, value);
    put_exchange(assembler, size, address);
}

// Stores %rcx if memory has what %rax has. Either way %rax then has what memory had.
static void put_compare_exchange(struct assembler *assembler, unsigned size, unsigned address)
{
    x86_64_encode(assembler, PREFIX_LOCK | ESCAPE_0F | sized_opcode(0xb0, size), RCX,
                  guest_operand(address, 0));
}

static void take_old_value(struct assembler *assembler, unsigned size, unsigned result)
{
    x86_64_extend(assembler, false, size, PEXE_I64, result, register_operand(RAX));
}

// The locked forms of these do not give the old value.
static void put_bitwise_update(struct assembler *assembler, enum pexe_atomic_operation operation,
                               unsigned size, unsigned address, struct operand value)
{
    static const uint8_t forms[] = {[PEXE_ATOMIC_OR] = X86_64_OR,
                                    [PEXE_ATOMIC_AND] = X86_64_AND,
                                    [PEXE_ATOMIC_XOR] = X86_64_XOR};
    unsigned held = size < 4 ? 4 : size;
    struct label again = assembler_new_label(assembler);
    struct operand old = x86_64_load(assembler, size, RAX, guest_operand(address, 0));
    assembler_place(assembler, again);
    x86_64_arithmetic(assembler, forms[operation], held, x86_64_load(assembler, held, RCX, value),
                      old);
    put_compare_exchange(assembler, size, address);
    x86_64_branch(assembler, (struct condition){NOT_EQUAL}, again);
}

static void atomic_update(struct assembler *assembler, enum pexe_atomic_operation operation,
                          unsigned size, unsigned result, unsigned address, struct operand value)
{
    if (operation >= PEXE_ATOMIC_OR && operation <= PEXE_ATOMIC_XOR) {
        put_bitwise_update(assembler, operation, size, address, value);
    } else {
        struct operand change = x86_64_load(assembler, size < 4 ? 4 : size, RAX, value);
        if (operation == PEXE_ATOMIC_SUB) // neg
            x86_64_encode(assembler, WIDE | 0xf7, 3, change);
        if (operation == PEXE_ATOMIC_EXCHANGE)
            put_exchange(assembler, size, address);
        else // xadd
            x86_64_encode(assembler, PREFIX_LOCK | ESCAPE_0F | sized_opcode(0xc0, size), RAX,
                          guest_operand(address, 0));
    }
    take_old_value(assembler, size, result);
}

static void compare_exchange(struct assembler *assembler, unsigned size, unsigned result,
                             unsigned address, struct operand expected, struct operand desired)
{
    x86_64_load(assembler, size < 4 ? 4 : size, RAX, expected);
    x86_64_load(assembler, size < 4 ? 4 : size, RCX, desired);
    put_compare_exchange(assembler, size, address);
    take_old_value(assembler, size, result);
}

// The processor keeps every order but that of a store and a later load.
static void fence(struct assembler *assembler, enum pexe_memory_order order)
{
    if (order == PEXE_SEQUENTIAL) // mfence
        x86_64_encode(assembler, ESCAPE_0F | 0xae, 6, register_operand(RAX));
}

// A `lea` relative to the next instruction, all but the distance. That form has the place of "%rbp
// with no displacement", which the encoder never chooses.
static void begin_relative_address(struct assembler *assembler, unsigned result)
{
    assembler_put(assembler, result >= R8 ? 0x4c : 0x48, 1);
    assembler_put(assembler, 0x8d, 1);
    assembler_put(assembler, (result & 7) << 3 | RBP, 1);
}

static void take_label_address(struct assembler *assembler, unsigned result, struct label label)
{
    begin_relative_address(assembler, result);
    assembler_use(assembler, label);
    assembler_put(assembler, 0, 4);
}

static void take_image_address(struct assembler *assembler, unsigned result)
{
    begin_relative_address(assembler, result);
    assembler_add_fixup(assembler, FIXUP_RELATIVE_32, FIXUP_TO_IMAGE, 0);
    assembler_put(assembler, 0, 4);
}

static bool patch(uint8_t *place, int64_t distance)
{
    int32_t field = (int32_t)(distance - 4);
    memcpy(place, &field, sizeof field);
    return field == distance - 4;
}

static struct condition count_down(struct assembler *assembler, struct operand counter,
                                   uint32_t amount)
{
    x86_64_arithmetic(assembler, X86_64_SUB, 4, counter, constant_operand(amount));
    return (struct condition){SIGN};
}

static void transfer(struct assembler *assembler, enum transfer kind, struct operand address)
{
    x86_64_encode(assembler, 0xff, kind == TRANSFER_CALL ? 2 : 4, address);
}

static void transfer_to_routine(struct assembler *assembler, enum transfer kind, uint32_t routine)
{
    assembler_put(assembler, kind == TRANSFER_CALL ? 0xe8 : 0xe9, 1);
    assembler_add_fixup(assembler, FIXUP_RELATIVE_32, FIXUP_TO_ROUTINE, routine);
    assembler_put(assembler, 0, 4);
}

static void return_to_caller(struct assembler *assembler)
{
    assembler_put(assembler, 0xc3, 1);
}

static void move_stack_pointer(struct assembler *assembler, int32_t distance)
{
    x86_64_arithmetic(assembler, distance < 0 ? X86_64_SUB : X86_64_ADD, 8, register_operand(RSP),
                      constant_operand((uint64_t)abs(distance)));
}

#define PRESERVED (REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_RANGE(R12, R15))

// Division, shifts and `cmpxchg` need %rax, %rcx and %rdx, so those are the ones that hold no
// values.
const struct instruction_set x86_64_instruction_set = {
    .registers =
        {
            .allocatable = PRESERVED | REGISTER_RANGE(RSI, R11) | REGISTER_RANGE(XMM0, XMM12),
            .preserved = PRESERVED,
            .dwarf_numbers = {[RBX] = 3, [RBP] = 6, [R12] = 12, 13, 14, 15},
            .stack_pointer = RSP,
            .return_address_size = 8,
            .general_arguments = {6, {RDI, RSI, RDX, RCX, R8, R9}},
            .float_arguments = {8, {XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7}},
            .general_result = RAX,
            .float_result = XMM0,
            .callee = R11,
            .result_scratch = RCX,
            .address_scratch = RDX,
            .float_scratch = XMM15,
            .second_float_scratch = XMM14,
        },
    .extension_names = (const char *const[]){"sse4.1", "popcnt", NULL},
    .patch = patch,
    .move = x86_64_move,
    .extend = x86_64_extend,
    .take_address = x86_64_take_address,
    .take_label_address = take_label_address,
    .take_image_address = take_image_address,
    .integer_binary = x86_64_integer_binary,
    .integer_unary = x86_64_integer_unary,
    .integer_compare = x86_64_integer_compare,
    .test_bits = x86_64_test_bits,
    .select = x86_64_select,
    .take_condition = x86_64_take_condition,
    .float_binary = x86_64_float_binary,
    .square_root = x86_64_square_root,
    .float_compare = x86_64_float_compare,
    .convert = x86_64_convert,
    .vector_binary = x86_64_vector_binary,
    .replace_lane = x86_64_replace_lane,
    .shift_lanes = x86_64_shift_lanes,
    .operations = x86_64_operations,
    .vector_instruction = x86_64_vector_instruction,
    .atomic_load = atomic_load,
    .atomic_store = atomic_store,
    .atomic_update = atomic_update,
    .compare_exchange = compare_exchange,
    .fence = fence,
    .branch = x86_64_branch,
    .count_down = count_down,
    .transfer = transfer,
    .transfer_to_routine = transfer_to_routine,
    .return_to_caller = return_to_caller,
    .move_stack_pointer = move_stack_pointer,
};

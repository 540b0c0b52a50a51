// Constants, addresses, loads and stores. None of these changes the flags.
#include "translator/baseline/aarch64/aarch64.h"

enum {
    IMMEDIATE_LIMIT = 1 << 12 // for an addition, and for an offset in units of the access
};

static bool is_float(unsigned number)
{
    return number >= FIRST_FLOAT_REGISTER;
}

// Sixteen bits at a time, starting from all zeros or from all ones.
static void load_constant(struct assembler *assembler, unsigned size, unsigned to, int64_t value)
{
    const uint32_t move_inverted = 0x12800000, move_zeroing = 0x52800000, move_keeping = 0x72800000;
    bool is_negative = size == 8 ? value < 0 : (int32_t)value < 0;
    uint32_t filler = is_negative ? 0xffff : 0;
    unsigned count = size == 8 ? 4 : 2;
    bool is_first = true;
    for (unsigned part = 0; part < count; part++) {
        uint32_t bits = (uint32_t)((uint64_t)value >> (16 * part)) & 0xffff;
        if (bits == filler && !(is_first && part == count - 1))
            continue;
        uint32_t opcode = move_keeping | bits << 5;
        if (is_first)
            opcode = (is_negative ? move_inverted : move_zeroing) | (bits ^ filler) << 5;
        aarch64_encode(assembler, opcode | wide_bit(size) | part << 21, to, 0, 0);
        is_first = false;
    }
}

void aarch64_add_constant(struct assembler *assembler, unsigned size, unsigned result,
                          unsigned source, int64_t constant)
{
    const uint32_t add = 0x11000000, subtract = 0x51000000;
    if (size < 8)
        constant = (int32_t)constant;
    if (constant > -IMMEDIATE_LIMIT && constant < IMMEDIATE_LIMIT) {
        uint32_t opcode = (constant < 0 ? subtract : add) | (uint32_t)llabs(constant) << 10;
        aarch64_encode(assembler, opcode | wide_bit(size), result, source, 0);
        return;
    }
    // The form with an extended register is the one that can name the stack pointer.
    load_constant(assembler, size, OWN_OFFSET, constant);
    aarch64_encode(assembler, size == 8 ? 0x8b206000 : 0x0b204000, result, source, OWN_OFFSET);
}

static unsigned address_size(struct operand memory)
{
    return memory.kind == OPERAND_GUEST ? 4 : 8;
}

// Returns a register that has all of an address but its constant, or NO_REGISTER if that is
// nothing.
static unsigned add_registers(struct assembler *assembler, struct operand memory)
{
    if (memory.kind == OPERAND_THREAD)
        return THREAD_STATE;
    if (memory.index == NO_REGISTER)
        return memory.base;
    aarch64_encode(assembler,
                   0x0b000000 | wide_bit(address_size(memory)) | (uint32_t)memory.shift << 10,
                   OWN_ADDRESS, memory.base == NO_REGISTER ? ZERO : memory.base, memory.index);
    return OWN_ADDRESS;
}

static void add_offset(struct assembler *assembler, unsigned result, unsigned base,
                       struct operand memory)
{
    if (base == NO_REGISTER)
        load_constant(assembler, 4, result, memory.value);
    else
        aarch64_add_constant(assembler, address_size(memory), result, base, memory.value);
}

void aarch64_take_address(struct assembler *assembler, unsigned result, struct operand memory)
{
    add_offset(assembler, result, add_registers(assembler, memory), memory);
}

// An access adds its offset in 64 bits. For a guest that does no harm: an offset is below 64 KiB,
// so where the sum would have wrapped, both ways end in memory that is never mapped.
static void put_access(struct assembler *assembler, bool is_load, unsigned size, unsigned data,
                       struct operand memory)
{
    const uint32_t unscaled = 0x38000000, scaled = 0x39000000;
    const uint32_t loads = 1 << 22, quadword = 1 << 23, floats = 1 << 26;
    uint32_t opcode = (size == 16 ? quadword : size_bits(size)) | (is_load ? loads : 0) |
                      (is_float(data) ? floats : 0);
    unsigned base = add_registers(assembler, memory);
    int64_t offset = memory.kind == OPERAND_GUEST ? (int32_t)memory.value : memory.value;
    if (base != NO_REGISTER && offset >= 0 && offset % size == 0 &&
        offset / size < IMMEDIATE_LIMIT) {
        aarch64_encode(assembler, scaled | opcode | (uint32_t)(offset / size) << 10, data, base, 0);
    } else if (base != NO_REGISTER && offset >= -256 && offset < 256) {
        aarch64_encode(assembler, unscaled | opcode | ((uint32_t)offset & 0x1ff) << 12, data, base,
                       0);
    } else {
        add_offset(assembler, OWN_ADDRESS, base, memory);
        aarch64_encode(assembler, scaled | opcode, data, OWN_ADDRESS, 0);
    }
}

static void copy_register(struct assembler *assembler, unsigned size, unsigned to, unsigned from)
{
    const uint32_t wide_fmov = 0x80400000;
    if (is_float(to) && is_float(from)) // orr
        aarch64_encode(assembler, 0x4ea01c00, to, from, from);
    else if (is_float(to) || is_float(from)) // fmov
        aarch64_encode(assembler,
                       (is_float(to) ? 0x1e270000 : 0x1e260000) | (size == 8 ? wide_fmov : 0), to,
                       from, 0);
    else // orr
        aarch64_encode(assembler, 0x2a000000 | wide_bit(size), to, ZERO, from);
}

static void load(struct assembler *assembler, unsigned size, unsigned to, struct operand from)
{
    if (operand_is_register(from)) {
        copy_register(assembler, size, to, from.base);
    } else if (operand_is_memory(from)) {
        put_access(assembler, true, size, to, from);
    } else if (!is_float(to)) {
        load_constant(assembler, size, to, from.value);
    } else if (from.value == 0) { // movi
        aarch64_encode(assembler, 0x6f00e400, to, 0, 0);
    } else {
        load_constant(assembler, size, OWN_OFFSET, from.value);
        copy_register(assembler, size, to, OWN_OFFSET);
    }
}

static void store(struct assembler *assembler, unsigned size, struct operand to,
                  struct operand from)
{
    unsigned data = size == 16 ? OWN_FLOAT : OWN_RIGHT;
    if (operand_is_register(from))
        data = from.base;
    else if (size < 16 && operand_is_constant(from) && from.value == 0)
        data = ZERO;
    else
        load(assembler, size, data, from);
    put_access(assembler, false, size, data, to);
}

void aarch64_move(struct assembler *assembler, unsigned size, struct operand to,
                  struct operand from)
{
    if (operands_are_equal(to, from))
        return;
    if (operand_is_register(to))
        load(assembler, size, to.base, from);
    else
        store(assembler, size, to, from);
}

// sbfm or ubfm
void aarch64_extend(struct assembler *assembler, bool is_signed, unsigned size, enum pexe_type type,
                    unsigned result, struct operand source)
{
    unsigned number = aarch64_in_register(assembler, size, result, source);
    if (!is_signed && operand_is_memory(source))
        return;
    uint32_t opcode = 0x53000000;
    if (is_signed)
        opcode = type == PEXE_I64 ? 0x93400000 : 0x13000000;
    aarch64_encode(assembler, opcode | (8 * size - 1) << 10, result, number, 0);
}

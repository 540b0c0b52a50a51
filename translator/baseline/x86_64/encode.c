// The bytes of an instruction: prefixes, REX, the opcode, ModRM, SIB and a displacement.
#include "translator/baseline/x86_64/x86_64.h"

enum {
    REX = 0x40,
    REX_W = 8,
    REX_R = 4,
    REX_X = 2,
    REX_B = 1,
    HAS_SIB = 4,  // in place of a base in ModRM
    NO_INDEX = 4, // in SIB
    NO_BASE = 5,  // in SIB, if the mode has no displacement
    LOW_BITS = 7, // of a register's number
    HIGH_BIT = 8, // which goes in REX
    MODE_BARE = 0x00,
    MODE_8_BITS = 0x40,
    MODE_32_BITS = 0x80,
    MODE_REGISTER = 0xc0,
};

// With this prefix the processor adds in 32 bits, which is just how a guest's addresses wrap.
static bool needs_32_bit_address(struct operand operand)
{
    if (operand.kind != OPERAND_GUEST)
        return false;
    int32_t displacement = (int32_t)operand.value;
    return operand.index != NO_REGISTER ||
           (operand.base == NO_REGISTER ? displacement < 0 : displacement != 0);
}

static bool is_high(unsigned number)
{
    return number != NO_REGISTER && number & HIGH_BIT;
}

static uint8_t *write_opcode(uint8_t *byte, unsigned opcode, unsigned rex)
{
    if (opcode & PREFIX_LOCK)
        *byte++ = 0xf0;
    if (opcode & PREFIX_66)
        *byte++ = 0x66;
    if (opcode & (PREFIX_F2 | PREFIX_F3))
        *byte++ = opcode & PREFIX_F2 ? 0xf2 : 0xf3;
    if (opcode & WIDE)
        rex |= REX_W;
    if (rex)
        *byte++ = (uint8_t)(REX | rex);
    unsigned escape = opcode & ESCAPE_0F3A;
    if (escape)
        *byte++ = 0x0f;
    if (escape > ESCAPE_0F)
        *byte++ = escape == ESCAPE_0F38 ? 0x38 : 0x3a;
    *byte++ = (uint8_t)opcode;
    return byte;
}

static uint8_t *write_memory(uint8_t *byte, unsigned field_bits, struct operand memory)
{
    int32_t displacement = (int32_t)memory.value;
    bool has_base = memory.base != NO_REGISTER, has_index = memory.index != NO_REGISTER;
    unsigned base = has_base ? memory.base & LOW_BITS : NO_BASE;
    unsigned mode = MODE_32_BITS, displacement_size = 4;
    if (!has_base) {
        mode = MODE_BARE;
    } else if (displacement == 0 && base != NO_BASE) {
        mode = MODE_BARE;
        displacement_size = 0;
    } else if (displacement == (int8_t)displacement) {
        mode = MODE_8_BITS;
        displacement_size = 1;
    }
    if (has_base && !has_index && base != HAS_SIB) {
        *byte++ = (uint8_t)(mode | field_bits | base);
    } else {
        unsigned index = has_index ? memory.index & LOW_BITS : NO_INDEX;
        *byte++ = (uint8_t)(mode | field_bits | HAS_SIB);
        *byte++ = (uint8_t)((unsigned)memory.shift << 6 | index << 3 | base);
    }
    memcpy(byte, &displacement, sizeof displacement);
    return byte + displacement_size;
}

void x86_64_encode(struct assembler *assembler, unsigned opcode, unsigned field,
                   struct operand operand)
{
    uint8_t *byte = assembler_begin(assembler);
    if (operand.kind == OPERAND_THREAD)
        *byte++ = 0x65; // %gs
    if (needs_32_bit_address(operand))
        *byte++ = 0x67;
    unsigned rex = (is_high(field) ? REX_R : 0) | (is_high(operand.index) ? REX_X : 0) |
                   (is_high(operand.base) ? REX_B : 0);
    if (opcode & BYTE_REGISTERS &&
        (field >= RSP || (operand_is_register(operand) && operand.base >= RSP)))
        rex |= REX;
    byte = write_opcode(byte, opcode, rex);

    unsigned field_bits = (field & LOW_BITS) << 3;
    if (operand_is_register(operand))
        *byte++ = (uint8_t)(MODE_REGISTER | field_bits | (operand.base & LOW_BITS));
    else
        byte = write_memory(byte, field_bits, operand);
    assembler_end(assembler, byte);
}

void x86_64_encode_short(struct assembler *assembler, unsigned opcode, unsigned number)
{
    assembler_end(assembler, write_opcode(assembler_begin(assembler), opcode + (number & LOW_BITS),
                                          is_high(number) ? REX_B : 0));
}

// Only a branch backwards is known to be short.
void x86_64_branch(struct assembler *assembler, struct condition condition, struct label label)
{
    bool is_jump = condition.code == CONDITION_ALWAYS;
    uint32_t destination = assembler->label_offsets.items[label.number];
    int64_t distance = (int64_t)destination - (assembler_offset(assembler) + 2);
    if (destination != LABEL_NOT_PLACED && distance >= INT8_MIN) {
        assembler_put(assembler, is_jump ? 0xeb : 0x70 + condition.code, 1);
        assembler_put(assembler, (uint64_t)distance, 1);
        return;
    }
    x86_64_encode_short(assembler, is_jump ? 0xe9 : ESCAPE_0F | (0x80 + condition.code), 0);
    assembler_use(assembler, label);
    assembler_put(assembler, 0, 4);
}

// None of these changes the flags, so a zero is loaded with `mov` and not with `xor`.
#include "translator/baseline/x86_64/x86_64.h"

static bool is_float_register(struct operand operand)
{
    return operand_is_register(operand) && operand.base >= FIRST_FLOAT_REGISTER;
}

// movss, movsd or movups. The opcode after the load's is the store's.
static unsigned float_load_opcode(unsigned size)
{
    if (size == 16)
        return ESCAPE_0F | 0x10;
    return (size == 4 ? PREFIX_F3 : PREFIX_F2) | ESCAPE_0F | 0x10;
}

static void load_constant(struct assembler *assembler, unsigned size, unsigned to, int64_t value)
{
    if (size < 8 || value == (uint32_t)value) {
        x86_64_encode_short(assembler, 0xb8, to);
        assembler_put(assembler, (uint64_t)value, 4);
    } else if (value == (int32_t)value) {
        x86_64_encode(assembler, WIDE | 0xc7, 0, register_operand(to));
        assembler_put(assembler, (uint64_t)value, 4);
    } else {
        x86_64_encode_short(assembler, WIDE | 0xb8, to);
        assembler_put(assembler, (uint64_t)value, 8);
    }
}

static void load_general(struct assembler *assembler, unsigned size, unsigned to,
                         struct operand from)
{
    if (operand_is_constant(from))
        load_constant(assembler, size, to, from.value);
    else if (is_float_register(from)) // movd or movq
        x86_64_encode(assembler, PREFIX_66 | wide_if(size == 8) | ESCAPE_0F | 0x7e, from.base,
                      register_operand(to));
    else if (size == 1) // movzx
        x86_64_encode(assembler, BYTE_REGISTERS | ESCAPE_0F | 0xb6, to, from);
    else if (size == 2)
        x86_64_encode(assembler, ESCAPE_0F | 0xb7, to, from);
    else
        x86_64_encode(assembler, wide_if(size == 8) | 0x8b, to, from);
}

static void load_float(struct assembler *assembler, unsigned size, unsigned to, struct operand from)
{
    if (operand_is_constant(from) && from.value == 0) { // xorps
        x86_64_encode(assembler, ESCAPE_0F | 0x57, to, register_operand(to));
    } else if (operand_is_memory(from)) {
        x86_64_encode(assembler, float_load_opcode(size), to, from);
    } else if (is_float_register(from)) { // movaps
        x86_64_encode(assembler, ESCAPE_0F | 0x28, to, from);
    } else { // movd or movq
        if (operand_is_constant(from)) {
            load_constant(assembler, size, OWN_GENERAL, from.value);
            from = register_operand(OWN_GENERAL);
        }
        x86_64_encode(assembler, PREFIX_66 | wide_if(size == 8) | ESCAPE_0F | 0x6e, to, from);
    }
}

static void load(struct assembler *assembler, unsigned size, unsigned to, struct operand from)
{
    if (to >= FIRST_FLOAT_REGISTER)
        load_float(assembler, size, to, from);
    else
        load_general(assembler, size, to, from);
}

static void store(struct assembler *assembler, unsigned size, struct operand to,
                  struct operand from)
{
    if (size < 16 && is_immediate(from, size)) {
        x86_64_encode(assembler, sized_opcode(0xc6, size), 0, to);
        assembler_put(assembler, (uint64_t)from.value, size < 4 ? size : 4);
        return;
    }
    if (!operand_is_register(from)) {
        unsigned spare = size == 16 ? OWN_FLOAT : OWN_GENERAL;
        load(assembler, size, spare, from);
        from = register_operand(spare);
    }
    unsigned opcode =
        is_float_register(from) ? float_load_opcode(size) + 1 : sized_opcode(0x88, size);
    x86_64_encode(assembler, opcode, from.base, to);
}

void x86_64_move(struct assembler *assembler, unsigned size, struct operand to, struct operand from)
{
    if (operands_are_equal(to, from))
        return;
    if (operand_is_register(to))
        load(assembler, size, to.base, from);
    else
        store(assembler, size, to, from);
}

void x86_64_extend(struct assembler *assembler, bool is_signed, unsigned size, enum pexe_type type,
                   unsigned result, struct operand source)
{
    source = x86_64_load_if_constant(assembler, 4, result, source);
    unsigned width = wide_if(type == PEXE_I64);
    if (!is_signed)
        load_general(assembler, size, result, source);
    else if (size == 1) // movsx
        x86_64_encode(assembler, width | BYTE_REGISTERS | ESCAPE_0F | 0xbe, result, source);
    else if (size == 2)
        x86_64_encode(assembler, width | ESCAPE_0F | 0xbf, result, source);
    else
        x86_64_encode(assembler, WIDE | 0x63, result, source);
}

// A `lea` with a 32-bit result wraps with no prefix.
void x86_64_take_address(struct assembler *assembler, unsigned result, struct operand memory)
{
    unsigned width = wide_if(memory.kind == OPERAND_NATIVE);
    memory.kind = OPERAND_NATIVE;
    x86_64_encode(assembler, width | 0x8d, result, memory);
}

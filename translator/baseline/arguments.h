// Where the C conventions of x86-64 and AArch64 put arguments. They differ only in their registers.
#pragma once

#include "base/common.h"
#include "translator/baseline/instruction_set.h"

// What the arguments so far have taken. It starts as {0}.
struct argument_cursor {
    unsigned general_count, float_count;
    uint32_t stack_size;
};

// Gives a register, or else memory relative to the caller's stack pointer.
static inline struct operand place_argument(const struct register_facts *registers,
                                            struct argument_cursor *cursor, enum pexe_type type)
{
    bool is_float = lives_in_float_register(type);
    const struct register_list *list =
        is_float ? &registers->float_arguments : &registers->general_arguments;
    unsigned *count = is_float ? &cursor->float_count : &cursor->general_count;
    if (*count < list->count)
        return register_operand(list->numbers[(*count)++]);

    uint32_t size = pexe_is_vector(type) ? 16 : 8;
    uint32_t offset = (uint32_t)align_up(cursor->stack_size, size);
    cursor->stack_size = offset + size;
    return native_operand(registers->stack_pointer, offset);
}

static inline uint32_t stack_size_of_arguments(const struct register_facts *registers,
                                               const struct pexe_signature *signature)
{
    struct argument_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        place_argument(registers, &cursor, signature->parameters[i]);
    return cursor.stack_size;
}

static inline struct operand place_result(const struct register_facts *registers,
                                          enum pexe_type type)
{
    return register_operand(lives_in_float_register(type) ? registers->float_result
                                                          : registers->general_result);
}

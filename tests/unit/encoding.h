// For checking the baseline compiler's instructions against LLVM's disassembler.
#pragma once

#include "base/common.h"
#include "translator/baseline/instruction_set.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

// Runs an operation of the instruction set. The rest is a format for its instructions, with "; "
// between them.
#define CHECK(operation, arguments, ...)                                                           \
    ((void)set->operation(&code, UNWRAP arguments), expect_code(__VA_ARGS__))
#define UNWRAP(...) __VA_ARGS__

#define R(number) register_operand(number)
#define V(number) (FIRST_FLOAT_REGISTER + (number))
#define C(bits) constant_operand((uint64_t)(bits))

static const struct instruction_set *set;
static struct assembler code;
static LLVMDisasmContextRef disassembler;

static inline void open_disassembler(const struct instruction_set *chosen, const char *triple)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllDisassemblers();
    set = chosen;
    disassembler = LLVMCreateDisasm(triple, NULL, 0, NULL, NULL);
    code.extensions = UINT32_MAX;
}

// Disassembles all that has been written, and starts again. The text lasts until the next call.
static inline const char *take_code(void)
{
    static char text[2000];
    assert_true(assembler_finish(&code, set->patch));
    size_t length = 0;
    for (size_t offset = 0; offset < code.piece.code.count;) {
        char line[100];
        size_t size = LLVMDisasmInstruction(disassembler, code.piece.code.items + offset,
                                            code.piece.code.count - offset, 0, line, sizeof line);
        assert_int_not_equal(size, 0);
        for (char *tab; (tab = strchr(line, '\t'));)
            *tab = ' ';
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", offset ? "; " : "",
                                   line + strspn(line, " "));
        offset += size;
    }
    text[length] = 0;
    assembler_reset(&code);
    return text;
}

PRINTF_LIKE(1) static inline void expect_code(const char *format, ...)
{
    char expected[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    assert_string_equal(take_code(), expected);
}

// LLVM's C API, with loops over its lists, and the same functions in versions 19 and 22.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>

// The body may delete the current item.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_LINKED(item, first, get_next)                                                     \
    for (__typeof__(first) item = (first), after_##item;                                           \
         item && (after_##item = get_next(item), true); item = after_##item)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_EACH_FUNCTION(item, module)                                                            \
    FOR_EACH_LINKED (item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(item, module)                                                              \
    FOR_EACH_LINKED (item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(item, function)                                                             \
    FOR_EACH_LINKED (item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(item, block)                                                          \
    FOR_EACH_LINKED (item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_USE(item, value) FOR_EACH_LINKED (item, LLVMGetFirstUse(value), LLVMGetNextUse)

static inline const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

static inline unsigned ir_operand_count(LLVMValueRef user)
{
    return (unsigned)LLVMGetNumOperands(user);
}

// The instruction keeps its name and its debug location, which the builder would replace.
static inline void ir_move_to_builder(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(builder, instruction, ir_name(instruction));
    LLVMInstructionSetDebugLoc(instruction, location);
}

#if LLVM_VERSION_MAJOR < 22

// `edge` numbers the switch's successors. The first is the default, which has no value. LLVM 19
// keeps the values among the operands, and LLVM 22 does not.
static inline LLVMValueRef LLVMGetSwitchCaseValue(LLVMValueRef choice, unsigned edge)
{
    return LLVMGetOperand(choice, 2 * edge);
}

static inline void LLVMSetSwitchCaseValue(LLVMValueRef choice, unsigned edge, LLVMValueRef value)
{
    LLVMSetOperand(choice, 2 * edge, value);
}

// This works on an array of any numbers, in spite of its name.
static inline const char *LLVMGetRawDataValues(LLVMValueRef array, size_t *size)
{
    return LLVMGetAsString(array, size);
}

#endif

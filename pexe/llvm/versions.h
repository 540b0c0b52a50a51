// Gives LLVM 19's C API the few functions of LLVM 22's that we use, so that the other files need
// not know which version they are built with.
#pragma once

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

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

#endif

// Inline assembly that holds no instructions.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

// Whether this is asm("" ::: "memory"). The instruction may be null.
bool is_memory_barrier(LLVMValueRef instruction);

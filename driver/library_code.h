// Finds the SDK's code that is not worth optimising again at each link.
#pragma once

#include "base/pointer_map.h"

#include <llvm-c/Types.h>

// Records that a function comes from one of the SDK's libraries.
void note_library_function(LLVMValueRef function);

// Adds to the set the functions that the program reaches only by way of the C++ library's virtual
// functions, its locales, or its dying words.
void find_remote_functions(LLVMModuleRef program, struct pointer_map *remote);

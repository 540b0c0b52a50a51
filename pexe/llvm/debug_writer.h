// Gathers a module's debug information while pexe_finalize imports it, and makes the tail of it.
#pragma once

#include "base/file.h"

#include <llvm-c/Types.h>

// Gives the form of a symbol that people read, for free().
typedef char *demangler(const char *symbol);

// LLVM 19 lets C see a module's variables only as calls of llvm.dbg.*, so this may add such calls.
struct debug_writer *debug_writer_create(LLVMModuleRef module, demangler *demangle);

// Returns the tail, for free(). It releases the writer, and disposes of the module.
struct contents debug_writer_finish(struct debug_writer *writer);

// For the importer. The functions that have bodies come in the order of their indices.
struct body_importer;
void debug_writer_add_function(struct debug_writer *writer, LLVMValueRef function, uint32_t index,
                               const struct body_importer *body);
void debug_writer_add_global(struct debug_writer *writer, LLVMValueRef global, uint32_t index);

// The tail's description of the source, as metadata for a module that is lowered for gdb. LLVM then
// writes the DWARF, as it would for a native program.
#pragma once

#include "translator/llvm/places.h"
#include "translator/program.h"

// A global's address is that of an undefined symbol, "global.INDEX.NUMBER NAME". The number only
// keeps the symbols apart. The object also has a .data and a .bss, for them to be put in.
#define SOURCE_GLOBAL_PREFIX "global."

// Also describes the globals. Metadata that cannot be read counts as none.
struct source *source_open(const struct program *program, LLVMModuleRef module,
                           const struct stand_in_source *stand_in);
void source_free(struct source *source);

// A DISubprogram, or null if no instruction of the function has a location.
LLVMMetadataRef source_function(struct source *source, uint32_t function);

// A DILocation, or null.
LLVMMetadataRef source_place(struct source *source, uint32_t place);

// Gives a DILocalVariable and its DILocation.
bool source_variable(struct source *source, struct debug_variable variable, LLVMMetadataRef *node,
                     LLVMMetadataRef *location);

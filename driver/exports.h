// --export=NAME[:SIGNATURE], which makes a plug-in of code that knows nothing of pnacl_guest.h.
#pragma once

#include "driver/linker.h"

// Has the linker take the functions, and the library code that publishes them.
bool require_exports(struct linker *linker, const word_list *exports, struct error *error);

// Defines the list that sdk/libc/plugin.c reads, and gives a plug-in that has no main the usual
// one.
bool define_exports(LLVMModuleRef program, const word_list *exports, struct error *error);

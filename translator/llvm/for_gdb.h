// Translates a program for pnacl-gdb: unoptimised, as one unit, and with a description.
#pragma once

#include "translator/llvm/compile.h"

// The image is for this machine. The symbol file is an ELF object that describes it as it lies at
// SANDBOX_DEBUGGED_CODE_ADDRESS. The caller frees both.
bool translate_for_gdb(struct compiler *compiler, struct contents *image, struct contents *symbols,
                       struct error *error);

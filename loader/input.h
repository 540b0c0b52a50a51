// From the bytes that the user gave to a verified pexe.
#pragma once

#include "protocol/loader.h"
#include "translator/program.h"

// The bytes stay for as long as the process.
bool map_input(int descriptor, struct bytes *file, struct error *error);

// The input must be a finalized pexe. The module stays for as long as the process.
bool load_input(int descriptor, struct pexe_module *module, struct error *error);

// If the input has a tail, has the program's code record its places, or opens the tail for gdb.
bool consider_tail(int descriptor, enum loader_product product, struct program *program,
                   struct error *error);

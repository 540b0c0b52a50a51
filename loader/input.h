// From the bytes that the user gave to a verified pexe.
#pragma once

#include "pexe/module.h"

// The bytes stay for as long as the process.
bool map_input(int descriptor, struct bytes *file, struct error *error);

// The input must be a finalized pexe. The module stays for as long as the process.
bool load_input(int descriptor, struct pexe_module *module, struct error *error);

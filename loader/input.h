// From the bytes that the user gave to a verified pexe.
#pragma once

#include "pexe/module.h"

// Bitcode is simplified, written as a pexe and read back, so that only what the ABI's verifier has
// passed is ever lowered. The module lives as long as the process.
bool load_input(int descriptor, struct pexe_module *module, struct error *error);

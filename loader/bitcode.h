// Bitcode that has not been finalized is simplified and written as a pexe, which is then read like
// any other. So only what the ABI's verifier has passed is ever compiled.
#pragma once

#include "base/common.h"
#include "base/error.h"

// Replaces the bitcode with the pexe, which stays for as long as the process.
bool finalize_bitcode(struct bytes *file, struct error *error);

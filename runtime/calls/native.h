// Values as C and libffi see them. All targets are little-endian.
#pragma once

#include "protocol/signature.h"
#include "runtime/pnacl.h"

#include <ffi.h>

// `types` has SIGNATURE_WORD_LIMIT places, and must last as long as the interface.
bool native_prepare(ffi_cif *interface, ffi_type **types, const struct signature *signature);

// For the four numeric types, and void.
uint64_t word_from_value(char type, pnacl_value value);
pnacl_value value_from_word(char type, uint64_t word);

// What the reader refuses for its size alone. docs/reference/limits.md repeats these.
#pragma once

#include "base/common.h"

#define PEXE_MAX_FILE_SIZE (MIB << 8)   // 256 MiB
#define PEXE_MAX_GLOBALS_SIZE (2 * GIB) // of all globals, with the padding between them

enum {
    PEXE_MAX_TYPES = 1 << 16,
    PEXE_MAX_SIGNATURE_TYPES = 1 << 20, // in all different signatures, less their common prefixes
    PEXE_MAX_FUNCTIONS = 1 << 20,
    PEXE_MAX_GLOBALS = 1 << 22,
    PEXE_MAX_INITIALIZERS = 1 << 24,
    PEXE_MAX_PARAMETERS = 1024,
    PEXE_MAX_BLOCKS = 1 << 20,       // in one function
    PEXE_MAX_INSTRUCTIONS = 1 << 22, // in one function
    PEXE_MAX_CONSTANTS = 1 << 22,    // in one function
    PEXE_MAX_OPERANDS = 1 << 24,     // in one function, with branch targets
    PEXE_MAX_ALIGNMENT = 1 << 29,
    PEXE_MAX_NAME_LENGTH = 1 << 16,
    PEXE_MAX_ABBREVIATIONS = 1 << 12, // for one block
    PEXE_MAX_ABBREVIATION_FIELDS = 64,
};

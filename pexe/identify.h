// Tells what a file is from its first bytes, so that a refusal can say so.
#pragma once

#include "base/common.h"

enum pexe_file_kind {
    PEXE_FILE_FINALIZED, // it starts as a pexe does
    PEXE_FILE_BITCODE,   // LLVM bitcode, bare or in its wrapper
    PEXE_FILE_TEXT,      // of no known format, so perhaps LLVM assembly
    PEXE_FILE_OTHER,
};

struct pexe_identity {
    enum pexe_file_kind kind;
    const char *description; // completes "the file is ..."
};

struct pexe_identity pexe_identify(struct bytes file);

struct bytes pexe_skip_byte_order_mark(struct bytes text);

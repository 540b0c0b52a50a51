// Between LLVM modules and files. Users of this header link LLVM, and must be confined first.
#pragma once

#include "base/file.h"
#include "pexe/target.h"

#include <llvm-c/Types.h>

// Parses LLVM assembly or bitcode and runs LLVM's verifier. Anything else is refused with what it
// is. The caller disposes of the module.
bool pexe_parse_llvm(LLVMContextRef context, struct bytes file, LLVMModuleRef *module,
                     struct error *error);

// Parses bitcode alone, and does not verify it. That of Google's SDK loses its metadata.
bool pexe_parse_bitcode(LLVMContextRef context, struct bytes file, LLVMModuleRef *module,
                        struct error *error);

struct pexe_finalize_options {
    bool keep_names;            // by default only _start and the intrinsics have one
    bool keep_function_names;   // but not those of globals
    struct debug_writer *debug; // if not null, it is told of each function and global
};

// Writes a valid, ABI-shaped module (see docs/reference/pexe.md) as a pexe that pexe_read accepts.
// The module is not changed. The caller frees pexe->data.
bool pexe_finalize(LLVMModuleRef module, struct pexe_finalize_options options,
                   struct contents *pexe, struct error *error);

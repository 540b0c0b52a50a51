// Carries the places of instructions (protocol/debug.h) through LLVM, disguised as source lines.
//
// LLVM keeps each instruction's line through optimising, and writes a table of lines into the
// object, without letting either change the code. So a lowered instruction's line is its place, and
// link/line_table.c reads the places back.
#pragma once

#include "pexe/llvm/metadata.h"

// The object has no room in a row for the calls that an instruction was inlined at. So a row's
// column counts, from one, the entries of this section. Each is a call's place, and its own column.
#define PLACES_CALLER_SECTION ".pnacl.callers"

struct place_caller {
    uint32_t place, column;
};

// Describes the functions of a module that have no source file of their own.
struct stand_in_source {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef file, type;
};

struct stand_in_source stand_in_source_open(LLVMModuleRef module, unsigned dwarf_version,
                                            LLVMDWARFEmissionKind detail);
LLVMMetadataRef stand_in_source_add_function(const struct stand_in_source *source, const char *name,
                                             unsigned line);
void stand_in_source_close(struct stand_in_source *source);

// Comes between optimising and generating code. It leaves places only where they can be needed.
void places_prepare_for_code_generator(LLVMModuleRef module);

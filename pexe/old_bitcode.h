// Makes the unfinalized bitcode of Google's SDK safe for today's LLVM to read. It does not use
// LLVM.
#pragma once

#include "base/file.h"

// Whether this is bitcode from before LLVM 3.8, as all of that SDK's is.
bool pexe_is_old_bitcode(struct bytes file);

// Copies such a file without its metadata. The calls to llvm.dbg.* remain, but as calls to nameless
// functions with parameters of type metadata, for the caller to delete. The caller frees
// copy->data.
bool pexe_strip_old_bitcode(struct bytes file, struct contents *copy, struct error *error);

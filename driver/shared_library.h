// A pexe cannot load a library, so -shared makes an object that a link treats as a shared library
// would be treated: it is taken once however often it is named, it brings along the libraries that
// it was linked with, and its symbols give way to the program's.
#pragma once

#include "base/common.h"
#include "base/memory.h"

#include <llvm-c/Types.h>

struct library_name {
    const char *name; // its soname, or for one of the SDK's the NAME of -lNAME
    const char *path; // where it was found; empty for one of the SDK's
};

typedef ARRAY(struct library_name) library_names;

// Hides the hidden symbols of a module, and records its name and the libraries that it needs.
void make_shared_library(LLVMModuleRef module, const char *name, const library_names *needs);

// Returns the name of a shared library and appends what it needs, or returns null for another file.
const char *read_shared_library(struct bytes file, library_names *needs);

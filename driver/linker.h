// Joins objects, and the members of archives that they need, into one module.
//
// As with lld, an archive also serves the objects that come after it. A linker lasts as long as
// its process, and the bytes given to it must too.
#pragma once

#include "base/common.h"
#include "driver/command_line.h"

#include <llvm-c/Types.h>

struct linker;

enum membership {
    MEMBERS_AS_NEEDED,
    MEMBERS_ALL,
    MEMBERS_OF_SDK, // as needed, and giving way to the program's own definitions of their symbols
    SHARED_LIBRARY, // no archive, but an object that gives way likewise
};

struct linker *linker_create(LLVMContextRef context, const struct command_line *line);

// Adds an object or an archive.
bool linker_add_file(struct linker *linker, const char *path, struct bytes file,
                     enum membership membership, struct error *error);

// Takes the symbol from an archive, now or when one that has it is added.
bool linker_require(struct linker *linker, const char *name, struct error *error);

// Joins what has been taken, once. For a program, it leaves out the code that cannot be reached
// from a symbol that linker_require named, or from a constructor.
bool linker_join(struct linker *linker, LLVMModuleRef *program, struct error *error);

// Whether any object was compiled with -g.
bool linker_saw_debug_information(const struct linker *linker);

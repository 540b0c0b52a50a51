// The end of a link: the pexe, with the debug information that its objects had.
#pragma once

#include "base/file.h"
#include "driver/command_line.h"

#include <llvm-c/Types.h>

// Whether objects keep their debug information as they are linked.
bool wants_debug_information(const struct command_line *line);

// As pexe_finalize, with the names and the tail (protocol/debug.h) that the command line asks for.
// The module cannot be used afterwards.
bool finalize_program(LLVMModuleRef program, const struct command_line *line,
                      bool objects_had_debug_information, struct contents *pexe,
                      struct error *error);

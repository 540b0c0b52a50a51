// The passes that a link runs only if --pnacl-pass names them, or if the program needs them.
#pragma once

#include "driver/command_line.h"

#include <llvm-c/Types.h>

enum link_stage {
    BEFORE_PREOPT,
    AFTER_PREOPT,
    AFTER_OPTIMISING,
};

// Takes a list with commas, of either name of each pass.
bool request_optional_passes(struct command_line *line, const char *names, struct error *error);

bool run_optional_passes(LLVMModuleRef *program, const struct command_line *line,
                         enum link_stage stage, struct error *error);

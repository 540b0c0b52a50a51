// From a unit of a pexe to an object file: lower, optimise, generate code.
#pragma once

#include "base/file.h"
#include "translator/llvm/lower/lower.h"

enum compile_output {
    COMPILE_OBJECT,
    COMPILE_ASSEMBLY,
    COMPILE_LOWERED_IR
};

enum {
    LEVEL_COUNT = 4
};

// For one thread at a time. It starts with only `program` and `machine` set.
struct compiler {
    const struct program *program;
    const struct machine *machine;
    LLVMTargetMachineRef generators[LEVEL_COUNT];
    bool shows_passes; // on standard error
};

// The caller frees output->data.
bool compile_unit(struct compiler *compiler, const struct unit *unit, enum compile_output kind,
                  struct contents *output, struct error *error);
void compiler_free(struct compiler *compiler);

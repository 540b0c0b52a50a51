// Turns an object that LLVM has written into a unit (see protocol/image.h).
#pragma once

#include "translator/llvm/link/orc.h"
#include "translator/llvm/lower/lower.h"

// For one thread at a time.
struct linker {
    const struct program *program;
    const struct target *target;
    struct orc orc;
};

// The structure must not move afterwards. Close it after a failure too.
bool linker_open(struct linker *linker, const struct program *program,
                 const struct machine *machine, struct error *error);
void linker_close(struct linker *linker);

// Replaces the object, which it frees, with the unit. `loop_block` is zero but for a loop entry.
bool linker_make_unit(struct linker *linker, struct contents *code, enum image_tier tier,
                      uint32_t loop_block, struct error *error);

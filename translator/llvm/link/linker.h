// Appends compiled units to an image, with nothing in them that depends on where it is mapped.
#pragma once

#include "translator/llvm/link/orc.h"

// A relocation that is ours to apply.
struct fixup {
    uint32_t type;
    uint32_t place;   // in the image
    uint32_t routine; // that it calls
    int64_t addend;
};

struct linker {
    struct image *image;
    struct orc orc;
    ARRAY(struct fixup) calls; // to routines, not yet bound
};

// The structure must not move afterwards. Close it after a failure too.
bool linker_open(struct linker *linker, struct image *image, struct error *error);
void linker_close(struct linker *linker);

// Adds an object, which it alters, and points the table of routines at those that it defines.
// Returns null on failure.
const struct image_unit *linker_add(struct linker *linker, struct contents object,
                                    struct error *error);

// Points each call added so far at what `locate` gives for its routine: an offset in the image.
bool linker_bind_calls(struct linker *linker,
                       uint32_t (*locate)(const struct image *image, uint32_t routine),
                       struct error *error);

// Loads objects into an image through ORC, which copies their sections and relocates them.
#pragma once

#include "base/file.h"
#include "translator/llvm/link/image.h"

#include <llvm-c/LLJIT.h>

struct orc {
    LLVMOrcLLJITRef jit;
    LLVMOrcJITDylibRef library;
    struct image *image;
    struct contents object;    // the one being loaded
    uint32_t *section_offsets; // where its sections have gone
    struct error *error;
    bool has_failed;
};

// The structure must not move afterwards.
bool orc_open(struct orc *orc, struct image *image, struct error *error);
void orc_close(struct orc *orc);

// `symbol` is any that the object exports. Sets an offset for each section that ORC had a use for.
bool orc_load(struct orc *orc, struct contents object, const char *symbol,
              uint32_t *section_offsets, struct error *error);

// Loads objects through ORC, which copies their sections into our memory and relocates them.
#pragma once

#include "base/file.h"
#include "translator/llvm/machine.h"

#include <llvm-c/LLJIT.h>

#define SECTION_LAYOUT_ALIGNMENT 4096U

// An object's sections, at the offsets that they will have in its unit.
struct section_layout {
    uint8_t *bytes; // the start of a page
    size_t size, capacity;
    uint32_t alignment; // the largest that any of them needs
    uint32_t *offsets;  // for each section; zero if it has no place
    void *allocation;
};

void section_layout_begin(struct section_layout *layout, struct contents object);
uint8_t *section_layout_place(struct section_layout *layout, uint32_t section, size_t size,
                              size_t alignment);
void section_layout_free(struct section_layout *layout);

struct orc {
    LLVMOrcLLJITRef jit;
    LLVMOrcJITDylibRef library;
    struct contents object; // the one being loaded
    struct section_layout *layout;
    struct error *error;
    bool has_failed;
};

// The structure must not move afterwards.
bool orc_open(struct orc *orc, const struct machine *machine, struct error *error);
void orc_close(struct orc *orc);

// `symbol` is any that the object exports. Places each section that ORC has a use for.
bool orc_load(struct orc *orc, struct contents object, const char *symbol,
              struct section_layout *layout, struct error *error);

// The sandbox's one code image. The JIT may add to it while the guest runs.
#pragma once

#include "image/reader.h"
#include "protocol/guest.h"

// Maps and checks the image, starts guest memory, and fills in the globals.
void code_start(void);

const struct image *code_image(void);

// Ends the run if the offset is outside the image.
const void *code_at(uint32_t offset);

struct callable {
    const void *code;
    guest_adapter *adapter;
};

// False unless the pointer is to one of the pexe's functions that can be called through one.
bool code_find_callable(uint32_t pointer, struct callable *callable);

// False unless the address is in one of the image's routines.
bool code_find_routine(uintptr_t address, struct checked_unit *unit, uint32_t *routine);

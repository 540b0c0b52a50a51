// The mapped code image. The loader may add to it while the guest runs, so nothing is cached.
#pragma once

#include "base/common.h"
#include "protocol/guest.h"
#include "protocol/image.h"

#include <stdbool.h>

// Maps and checks the image, starts guest memory, and fills in the globals.
void code_start(void);

const struct image_header *code_header(void);

// Where baseline code counts how hot a function is.
uint32_t *code_counter(uint32_t function);

struct callable {
    const void *code;
    guest_adapter *adapter;
};

// False unless the pointer is to one of the pexe's functions that can be called through one.
bool code_find_callable(uint32_t pointer, struct callable *callable);

// Null unless the address is in one of the image's routines.
const struct image_unit *code_find_unit(uintptr_t address, uint32_t *routine);

// Empty if the pexe kept none.
const char *code_function_name(uint32_t function);

// Null after the last unit. `previous` is null for the first.
const struct image_unit *code_next_unit(const struct image_unit *previous);
struct bytes code_bytes(struct image_range range);

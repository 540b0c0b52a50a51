// Guest memory that Pepper hands out: strings, buffers, pixels and tables. The lists of free blocks
// are records, so a guest that writes past a block cannot damage them.
#pragma once

#include "sandbox/irt_function.h"

#include <stddef.h>

// Zeroed and aligned to 16. If there is no room, the first returns 0 and the second ends the run.
guest_address heap_allocate(uint32_t size);
guest_address heap_must_allocate(uint32_t size);
void heap_free(guest_address address, uint32_t size); // 0 is allowed

// For pointers that Chrome used unchecked, so that a bad one crashed the module. Here it traps.
const void *must_read(guest_address address, uint64_t size);
void *must_write(guest_address address, uint64_t size);
uint32_t must_measure(guest_address string, uint32_t limit);         // as strnlen
void *copy_from_guest(guest_address address, void *to, size_t size); // returns `to`
void copy_to_guest(guest_address address, const void *from, size_t size);

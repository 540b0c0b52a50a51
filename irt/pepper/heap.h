// Guest memory that Pepper hands out: strings, buffers, pixels and tables. The records of what is
// free stay outside it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Zeroed and aligned to 16. Returns 0 if there is no room.
uint32_t heap_allocate(uint32_t size);
uint32_t heap_must_allocate(uint32_t size);      // ends the run instead
void heap_free(uint32_t address, uint32_t size); // 0 is allowed

// For memory that Chrome would use unchecked, and so crash the module: a bad range traps.
const void *must_read(uint32_t address, uint64_t size);
void *must_write(uint32_t address, uint64_t size);
void copy_from_guest(uint32_t address, void *to, size_t size);
void copy_to_guest(uint32_t address, const void *from, size_t size);

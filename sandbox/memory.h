// Guest memory: checked access to it, and its mappings. All of it is safe on any thread.
//
// Another thread may unmap memory just after a check. Touching it then traps the guest, which needs
// no lock, so the IRT may touch checked memory while it holds one. The guest can change its
// memory at any time: copy a value, then check it.
#pragma once

#include "base/common.h"

#include <stdbool.h>
#include <sys/mman.h>

// Null unless the whole range is mapped with that access. A range of no bytes is always good. The
// size has 64 bits so that a count times an element's size cannot wrap.
const void *guest_readable(uint32_t address, uint64_t size);
void *guest_writable(uint32_t address, uint64_t size);

// False, with nothing copied, for a bad range.
bool guest_read(uint32_t address, void *to, size_t size);
bool guest_write(uint32_t address, const void *from, size_t size);

static inline bool guest_write_u32(uint32_t address, uint32_t value)
{
    return guest_write(address, &value, sizeof value);
}

// Copies a zero-ended string. Returns 0, EFAULT or ENAMETOOLONG.
int guest_read_string(uint32_t address, char *to, size_t capacity);

// How much of an anonymous mapping will be touched, which decides whether it gets huge pages.
enum mapping_use {
    USE_UNKNOWN,
    USE_SPARSE,
    USE_DENSE
};

// As mmap takes them.
struct mapping {
    uint32_t address; // a hint unless `fixed`
    uint32_t size;
    int protection; // PROT_READ and PROT_WRITE
    bool fixed, shared;
    enum mapping_use use;
    bool optional; // it is wanted only if there is room to spare, and failing hits no limit
    bool from_file;
    int descriptor;
    int64_t offset;
};

// These work in units of GUEST_PAGE_SIZE, count against the memory limit, and return 0 or an errno.
int memory_map(const struct mapping *mapping, uint32_t *address);
int memory_unmap(uint32_t address, uint32_t size);
int memory_protect(uint32_t address, uint32_t size, int protection);

// Maps zeroed, writable pages anywhere, for the caller to fill. Returns 0 if there is no room.
uint32_t memory_allocate(uint32_t size);

// Maps zeroed, writable pages exactly there, unless any of them is in use.
bool memory_allocate_at(uint32_t address, uint32_t size);

// Where the run of writable pages that ends at `top` begins.
uint32_t memory_writable_from(uint32_t top);

// Comes before all else, since it may execute the program afresh.
void memory_clear_the_way(char **argv);

// Reserves the guest's address space. Nothing may be mapped below `first_usable`.
void memory_start(uint32_t first_usable);

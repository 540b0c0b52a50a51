// Memory that the host and the guest both map: the application's shared buffers, and the scratch
// that other bytes are copied through.
#pragma once

#include "runtime/calls/calls.h"

struct region {
    struct region *next;
    uint8_t *data;
    uint32_t address, size; // in the guest
    uint32_t depth;         // of a scratch, or CALL_NOT_SCRATCH
    unsigned references;    // the list's, and one for each call that has a pointer into it
};

// Takes all of `size` from one of the instance's allowances, or nothing. Add it to give it back.
bool take_room(_Atomic uint64_t *room, uint64_t size);

// The lane's scratch for a depth, with its first `size` bytes claimed; or null.
struct region *region_reserve(struct lane *lane, uint32_t depth, uint64_t size,
                              struct failure *failure);

// The region that holds all of a guest's range, or null. region_release must follow.
struct region *region_hold(struct calls *calls, uint64_t address, uint64_t size);
void region_release(struct calls *calls, struct region *region);

// The guest address of a range in a shared buffer, or 0 if it is not all in one.
uint32_t region_address_of(struct calls *calls, const void *data, size_t size);

// A private copy of a string in a region, for free(). Null, with EFAULT, if it does not end there.
char *region_copy_string(struct calls *calls, uint64_t address);

// As pnacl_shared_create and pnacl_shared_free.
void *shared_buffer_create(struct calls *calls, size_t size, double seconds,
                           struct failure *failure);
void shared_buffer_free(struct calls *calls, void *buffer, double seconds);

// Has the guest unmap the shared buffers that were freed while it was busy.
bool regions_unmap_abandoned(struct lane *lane, struct failure *failure);

void regions_free(struct calls *calls);

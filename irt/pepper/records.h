// Records: memory of the sandbox's own that Pepper takes on a module's behalf. The guest cannot
// address it, but it counts against the guest's memory limit. Only records_settle needs the
// Pepper lock.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Call this once, before the first record is made.
void records_start(void);

void *record_try(uint64_t size); // zeroed; null if there is no room
void *record_new(size_t size);   // zeroed; the run ends if there is no room
char *record_text(const char *text);
void record_free(void *record); // null is allowed

// Now and then, gives freed memory back to the kernel, and charges for what cannot be given back.
// Call it after each burst of work.
void records_settle(void);

// As realloc, so new bytes are not zeroed. Null, with the record kept, if there is no room.
void *record_resize(void *record, size_t size);

// Returns `items`, moved if need be so that it has room for one more than `count`. The first
// returns null if there is no room, and the second ends the run.
void *record_try_make_room(void *items, size_t count, size_t *capacity, size_t item_size);
void *record_make_room(void *items, size_t count, size_t *capacity, size_t item_size);

// For an allocation whose failure Pepper's API has no way to report.
_Noreturn void end_for_lack_of_memory(void);
// Calls that if the allocation gave null.
__attribute__((returns_nonnull)) void *must_have(void *allocation);

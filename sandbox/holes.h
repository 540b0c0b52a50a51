// Finds the lowest run of free pages that is long enough, in a time that does not depend on how
// many shorter ones there are. The caller keeps threads from using it at once.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HOLES_PAGE_COUNT 0x10000U // all are free at first

void holes_mark(uint32_t first, uint32_t count, bool is_used);

// The count is at least 1.
bool holes_find(uint32_t count, uint32_t *first);

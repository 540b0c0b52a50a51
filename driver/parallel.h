#pragma once

#include <stddef.h>

// Calls `work` once with each index below `count`, on as many threads as there are cores to use.
void run_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data);

// The file from which Linux's perf learns the names of a sandbox's translated functions.
#pragma once

#include <stdint.h>
#include <sys/types.h>

// Writes /tmp/perf-PROCESS.map for the image in `code`, which that process had at `address`. A
// profile is an extra, so a failure is not reported.
void perf_map_write(pid_t process, uint64_t address, int code);

// Counts the disk that a guest takes against its write limit.
//
// The limit first counts the bytes that the guest writes. But a file system spends whole blocks,
// and spends them on names too, so a few bytes can take much more. Where the disk that has been
// taken outruns the bytes that were charged, the difference is charged as well. A small allowance
// keeps the count exact for a program that writes a few ordinary files.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool disk_is_limited(void);

// Records both sides of something that has been done. It ends the run at the write limit.
void disk_count(uint64_t taken, uint64_t charged);

// The disk that a file has now, in bytes; 0 if there is no limit.
uint64_t disk_of_file(int descriptor);

// How much a file has grown since disk_of_file, by a call that covered `size` bytes of it.
uint64_t disk_growth(int descriptor, uint64_t before, uint64_t size);

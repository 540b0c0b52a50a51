// The rest of a mapped file's last page reads as zeros, as POSIX says. The kernel sees to that only
// for its own pages, which are smaller than a guest's, and raises SIGBUS beyond.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// It is safe in the handler of SIGBUS. If the address is in such a tail, puts zeros there and
// returns true.
bool file_tail_fill(uintptr_t address);

// Call this after a file has grown. Shared mappings then show the file again in place of zeros.
void file_tails_reconnect(void);

// The file of --audio. It is a whole WAV file after each piece of sound, however the run ends.
#pragma once

#include "runtime/pnacl.h"

struct wave {
    int file;
    uint64_t size, size_limit; // in bytes
};

// Both return false with errno set. EFBIG means that the file has reached its limit, which is at
// most the format's 4 GiB.
bool wave_open(struct wave *wave, const char *path, uint64_t size_limit);
bool wave_append(struct wave *wave, const pnacl_samples *samples);

// Whole-file input and output. Messages name the cause; the caller adds the path.
#pragma once

#include "base/common.h"
#include "base/error.h"

// Bytes for free(), followed by a zero byte that is not counted.
struct contents {
    uint8_t *data;
    size_t size;
};

// Reads to the end, from a pipe too. More than `limit` bytes is an error.
bool read_all(int descriptor, size_t limit, struct contents *contents, struct error *error);
bool read_file(const char *path, size_t limit, struct contents *contents, struct error *error);

// A hint before a long read: the kernel provides the pages at once, and not a fault at a time.
void expect_to_fill(void *buffer, size_t size);

// Carries on after short writes and signals. Returns false with errno set.
bool write_all(int descriptor, const void *data, size_t size);

// Writes a new file and renames it over whatever is at the path. Returns false with errno set.
bool replace_file(const char *path, struct bytes bytes, mode_t mode);

// Writes a tool's output, or standard output for "-". A regular file is replaced in one step, so
// a failure leaves the old one whole. `mode` is narrowed by the umask.
bool write_file(const char *path, struct bytes bytes, mode_t mode, struct error *error);

// A descriptor that only keeps its number from being taken: it reads as empty, and cannot be
// written. Unlike /dev/null, it can be had in any root. Returns -1 with errno set.
int open_placeholder(void);

// As `mkdir -p`, of the first `length` bytes of the path. A failure shows when the folder is used.
void make_folders(const char *path, size_t length, mode_t mode);

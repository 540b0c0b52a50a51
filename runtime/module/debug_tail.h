// A module's debug information, which waits unread in a file until a guest traps. See
// protocol/debug.h.
#pragma once

#include "base/file.h"
#include "protocol/debug.h"

#include <time.h>

struct stored_tail {
    int file; // -1 if the module has no tail
    uint64_t offset, size;
    struct timespec modified; // a file that has changed since then is another program
};

// Cuts the tail off a pexe or an image file, and returns it. It may be empty.
struct bytes tail_cut_off(struct bytes *file);

// If this fails, traps only go without their lines.
void tail_store_copy(struct stored_tail *tail, struct bytes bytes);

// As read_file, but it leaves a tail where it is, and keeps the file open for it.
bool tail_read_file_without(const char *path, size_t limit, struct contents *head,
                            struct stored_tail *tail, struct error *error);

// Has a loader answer the query. The frames' texts are printable. Returns their number, which is
// zero after any failure.
size_t tail_find_source_frames(const struct stored_tail *tail, const char *helpers,
                               const struct debug_query *query,
                               struct debug_source_frame frames[static DEBUG_SOURCE_FRAME_LIMIT]);

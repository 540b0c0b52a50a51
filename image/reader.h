// The one reader of images, for the sandbox and the host alike.
//
// An image comes from a loader that a pexe may have taken over, or from a file. So any bytes will
// do: what these functions return lies inside those bytes and is aligned. They promise nothing of
// what the code does. They do not allocate, and are safe in a signal handler.
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "protocol/image.h"

struct image {
    struct bytes bytes; // with any room that it has to grow in
    // A copy, so that what was checked cannot change. Its `size` is not kept up to date.
    struct image_header header;
    uint32_t routine_count;
};

// Checks the header, and that its tables are in place. The bytes must be aligned as malloc's are.
bool image_open(struct image *image, struct bytes bytes, struct error *error);

// The bytes that are in use now.
uint32_t image_size(const struct image *image);

static inline bool image_may_grow(const struct image *image)
{
    return image->header.progress.size > 0;
}

// Null unless the range is inside the image.
const void *image_bytes_at(const struct image *image, struct image_range range);

// These are null if there is no such routine; the second also unless the image may grow. The JIT
// changes what they point to, as protocol/jit.h describes.
const struct image_routine *image_routine(const struct image *image, uint32_t routine);
const struct image_progress *image_progress(const struct image *image, uint32_t routine);

// Empty if the pexe kept none. It is hostile text.
const char *image_function_name(const struct image *image, uint32_t function);

// A unit whose tables are known to be inside it. What they say has yet to be checked.
struct checked_unit {
    const uint8_t *bytes;
    uint32_t offset; // in its image, if it is in one
    struct image_unit header;
    struct bytes unwind_table, places;
    const struct image_symbol *symbols;
    const struct image_fixup *fixups;
    uint32_t symbol_count, fixup_count;
};

// Checks the unit that the bytes begin with. They must be aligned as a uint32_t is.
bool image_check_unit(struct bytes bytes, struct checked_unit *unit);

// Goes from a zeroed unit to the first, and from each to the next. False after the last good one.
bool image_next_unit(const struct image *image, struct checked_unit *unit);

// Finds the unit and the routine whose code is at an offset.
bool image_find_code(const struct image *image, uintptr_t offset, struct checked_unit *unit,
                     uint32_t *routine);

// The offset of the code that enters a function at a loop, or 0 if there is none.
uint32_t image_find_loop_entry(const struct image *image, uint32_t function, uint32_t block);

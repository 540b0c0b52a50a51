// What the host reads and checks of a code image. The sandbox checks the rest.
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "protocol/image.h"

// These three take any bytes. The first fails unless the range is inside them.
bool code_read(struct bytes code, uint64_t offset, void *target, size_t size);
struct image_header code_header_of(struct bytes code);

struct function_name {
    char text[256]; // printable
};

struct function_name code_function_name(struct bytes code, uint32_t routine);

// Whether the bytes are long enough for the image that their header describes.
bool code_is_whole(struct bytes code);

// Whether this machine and this release can run a whole image.
bool code_runs_here(struct bytes code, struct error *reason);

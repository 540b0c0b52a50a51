// What the host asks of a code image before it accepts one. The sandbox checks the rest.
#pragma once

#include "image/reader.h"

// Zeroes if the bytes are too few.
struct image_header code_header_of(struct bytes code);

struct function_name {
    char text[256]; // printable
};

struct function_name code_function_name(const struct image *image, uint32_t routine);

// Whether the bytes are long enough for the image that their header describes.
bool code_is_whole(struct bytes code);

// Whether this machine and this release can run a whole image.
bool code_runs_here(struct bytes code, struct error *reason);

// Pixels. Each is four bytes, with the colours multiplied by the alpha, and rows have no padding.
#pragma once

#include "irt/pepper/objects.h"

enum pixel_format {
    FORMAT_BGRA,
    FORMAT_RGBA
};

// What a module paints into.
struct image {
    struct object object;
    enum pixel_format format;
    struct pp_size size;
    uint32_t address;
    bool is_frame; // it was given to ReplaceContents
};

// What a Graphics2D shows, outside guest memory.
struct canvas {
    struct pp_size size;
    bool opaque;
    uint32_t *pixels; // FORMAT_BGRA
};

extern const struct object_class image_class;

// Reads a PP_Size, and checks that an image could have it.
bool read_image_size(uint32_t address, struct pp_size *size);

static inline uint32_t image_bytes(struct pp_size size)
{
    return (uint32_t)size.width * (uint32_t)size.height * (uint32_t)sizeof(uint32_t);
}

// Pixels. Each is four bytes, with the colours multiplied by the alpha, and rows have no padding.
#pragma once

#include "irt/pepper/objects.h"
#include "protocol/pepper.h"

enum pixel_format {
    FORMAT_BGRA,
    FORMAT_RGBA
};

// What a module paints into.
struct image {
    struct object object;
    enum pixel_format format;
    struct pp_size size;
    guest_address address;
    bool is_frame; // it was given to ReplaceContents
};

// What a Graphics2D or a Graphics3D shows, outside guest memory.
struct canvas {
    struct pp_size size;
    bool opaque;
    uint32_t *pixels; // FORMAT_BGRA, from the top row down
    // Its place in the view. With no scale it is stretched to fill the view, as 3D was in Chrome.
    float scale, left, top;
};

static inline bool is_image_size(struct pp_size size)
{
    return size.width > 0 && size.height > 0 && (uint32_t)size.width <= PEPPER_MAX_SIDE &&
           (uint32_t)size.height <= PEPPER_MAX_SIDE;
}

static inline bool sizes_are_equal(struct pp_size first, struct pp_size second)
{
    return first.width == second.width && first.height == second.height;
}

static inline uint32_t image_bytes(struct pp_size size)
{
    return (uint32_t)size.width * (uint32_t)size.height * (uint32_t)sizeof(uint32_t);
}

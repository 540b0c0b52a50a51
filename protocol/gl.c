#include "protocol/gl.h"

#include <assert.h>
#include <string.h>

uint32_t gl_element_size(GLint components, GLenum type)
{
    if (components < 1 || components > 4)
        return 0;
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE: return (uint32_t)components;
    case GL_SHORT:
    case GL_UNSIGNED_SHORT: return 2 * (uint32_t)components;
    case GL_FIXED:
    case GL_FLOAT: return 4 * (uint32_t)components;
    default: return 0;
    }
}

static int64_t channel_count(GLenum format)
{
    switch (format) {
    case GL_ALPHA:
    case GL_LUMINANCE:
    case GL_RED: return 1;
    case GL_LUMINANCE_ALPHA:
    case GL_RG: return 2;
    case GL_RGB:
    case GL_SRGB_EXT: return 3;
    case GL_RGBA:
    case GL_BGRA_EXT:
    case GL_SRGB_ALPHA_EXT: return 4;
    default: return 0;
    }
}

static int64_t pixel_size(GLenum format, GLenum type)
{
    switch (type) {
    case GL_UNSIGNED_BYTE: return channel_count(format);
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES: return 2 * channel_count(format);
    case GL_FLOAT: return 4 * channel_count(format);
    case GL_UNSIGNED_SHORT_5_6_5: return format == GL_RGB ? 2 : 0;
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_5_5_5_1: return format == GL_RGBA ? 2 : 0;
    case GL_UNSIGNED_SHORT: return format == GL_DEPTH_COMPONENT ? 2 : 0;
    case GL_UNSIGNED_INT: return format == GL_DEPTH_COMPONENT ? 4 : 0;
    case GL_UNSIGNED_INT_24_8: return format == GL_DEPTH_STENCIL ? 4 : 0;
    default: return 0;
    }
}

int64_t gl_row_step(GLint alignment, GLsizei width, GLenum format, GLenum type)
{
    assert(gl_is_alignment(alignment));
    if (width <= 0 || width > GL_SIDE_LIMIT)
        return 0;
    return (int64_t)align_up((uint64_t)(width * pixel_size(format, type)), (uint64_t)alignment);
}

// The last row has no padding.
int64_t gl_image_size(GLint alignment, GLsizei width, GLsizei height, GLenum format, GLenum type)
{
    if (height <= 0 || height > GL_SIDE_LIMIT)
        return 0;
    return (height - 1) * gl_row_step(alignment, width, format, type) +
           gl_row_step(1, width, format, type);
}

// It is inlined, so that each size of index gets a loop of its own.
__attribute__((always_inline)) static inline struct gl_index_range
find_range(const uint8_t *indices, size_t size, uint32_t count)
{
    struct gl_index_range range = {UINT32_MAX, 0};
    for (size_t position = 0; position < count; position++) {
        uint32_t index = 0; // every target is little-endian
        memcpy(&index, indices + position * size, size);
        range.lowest = index < range.lowest ? index : range.lowest;
        range.highest = index > range.highest ? index : range.highest;
    }
    return range;
}

struct gl_index_range gl_find_index_range(const void *indices, GLenum type, uint32_t count)
{
    assert(count > 0 && gl_index_size(type) > 0);
    switch (type) {
    case GL_UNSIGNED_BYTE: return find_range(indices, 1, count);
    case GL_UNSIGNED_SHORT: return find_range(indices, 2, count);
    default: return find_range(indices, 4, count);
    }
}

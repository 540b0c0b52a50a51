// How GL calls travel from the sandbox to the renderer, and the sizes that both must work out in
// the same way. protocol/gl.table lists the calls.
//
// The commands are one stream of bytes. Each is its number, then a word for each parameter that is
// a number, and then, if it has an array, a word with the size of that and its bytes.
#pragma once

#include "base/common.h"

#include <GLES3/gl3.h>
// The extensions' header needs the types from the one above.
#include <GLES2/gl2ext.h>
#include <stdbool.h>

#define GL_CONTEXT_LIMIT 64U     // contexts are numbered from 1 up to this
#define GL_NAME_LIMIT (1U << 20) // a module's names for objects are below this
#define GL_NAMES_AT_ONCE (1 << 16)
#define GL_ATTRIBUTE_LIMIT 16U
#define GL_STRIDE_LIMIT 2048
#define GL_SIDE_LIMIT 16384
#define GL_LEVEL_LIMIT 15
#define GL_SAMPLE_LIMIT 16
#define GL_COORDINATE_LIMIT (1 << 24)
#define GL_ARRAY_LIMIT (1 << 30)  // bytes in one command's array
#define GL_RESULT_LIMIT (1 << 20) // bytes in one array of a reply, and in a shader's source
#define GL_RESULTS_PER_CALL 4
#define GL_SURFACE_LIMIT (1 << 24) // pixels
#define GL_SURFACE_SAMPLES 4

// What a context's surface has, besides red, green and blue.
enum gl_surface_buffer {
    GL_SURFACE_ALPHA = 1 << 0,
    GL_SURFACE_DEPTH_AND_STENCIL = 1 << 1,
    GL_SURFACE_MULTISAMPLED = 1 << 2,
};

union gl_word {
    uint32_t natural;
    int32_t integer;
    float real;
};

// The answer to the latest call that had one. After an error, its arrays are empty.
struct gl_reply {
    union gl_word result;
    uint32_t sizes[GL_RESULTS_PER_CALL];
    uint8_t arrays[GL_RESULTS_PER_CALL][GL_RESULT_LIMIT];
};

struct gl_index_range {
    uint32_t lowest, highest;
};

// How an attribute's elements lie in an array.
struct gl_layout {
    uint32_t element_size, step; // in bytes
    uint32_t divisor;
};

// The bytes from `start` up to `end`.
struct gl_span {
    uint64_t start, end;
};

static inline bool gl_is_alignment(GLint value)
{
    return value == 1 || value == 2 || value == 4 || value == 8;
}

static inline bool gl_is_surface_size(int32_t width, int32_t height)
{
    return width > 0 && height > 0 && width <= GL_SIDE_LIMIT && height <= GL_SIDE_LIMIT &&
           width * height <= GL_SURFACE_LIMIT;
}

// These give sizes in bytes, or 0 if an argument is not valid.
static inline uint32_t gl_index_size(GLenum type)
{
    switch (type) {
    case GL_UNSIGNED_BYTE: return 1;
    case GL_UNSIGNED_SHORT: return 2;
    case GL_UNSIGNED_INT: return 4;
    default: return 0;
    }
}

uint32_t gl_element_size(GLint components, GLenum type);
int64_t gl_row_step(GLint alignment, GLsizei width, GLenum format, GLenum type);
int64_t gl_image_size(GLint alignment, GLsizei width, GLsizei height, GLenum format, GLenum type);

// There must be at least one index, of a valid type. They need not be aligned.
struct gl_index_range gl_find_index_range(const void *indices, GLenum type, uint32_t count);

// The arguments are valid ones of glVertexAttribPointer and glVertexAttribDivisorANGLE.
static inline struct gl_layout gl_layout_of(GLint components, GLenum type, GLsizei stride,
                                            GLuint divisor)
{
    uint32_t size = gl_element_size(components, type);
    return (struct gl_layout){size, stride ? (uint32_t)stride : size, divisor};
}

// What a draw of at least one instance reads of an attribute's array.
static inline struct gl_span gl_span_of(struct gl_layout layout, struct gl_index_range range,
                                        uint32_t instances)
{
    if (layout.divisor != 0)
        range = (struct gl_index_range){0, (instances - 1) / layout.divisor};
    return (struct gl_span){(uint64_t)range.lowest * layout.step,
                            (uint64_t)range.highest * layout.step + layout.element_size};
}

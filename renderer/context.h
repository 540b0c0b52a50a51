// What the renderer remembers about a context. It is only what the checks need, and what the driver
// cannot be asked.
#pragma once

#include "protocol/renderer.h"
#include "renderer/names.h"

#include <EGL/egl.h>

// A buffer outlives its name for as long as anything is bound to it, as the driver's does.
struct buffer {
    uint32_t references;
    GLuint name;
    uint32_t size;
    uint64_t version; // of the contents; no two buffers ever have the same
};

struct attribute {
    struct buffer *buffer; // a reference, or null
    bool is_client_side;   // the sandbox sends the array before each draw
    GLuint pointer;        // an offset in the buffer, or an address in the guest
    GLint components;
    GLenum type;
    GLboolean normalized;
    GLsizei stride;
    struct gl_layout layout;
};

// A set of attributes has a bit for each.
struct vertex_array {
    GLuint name;
    struct attribute attributes[GL_ATTRIBUTE_LIMIT];
    uint32_t enabled;           // by the module
    uint32_t enabled_in_driver; // those that the latest draw checked
    struct buffer *indices;     // a reference, or null
};

struct share_group {
    uint32_t context_count;
    struct names buffers, textures, renderbuffers;
    struct names objects; // shaders and programs
};

struct context {
    GLuint number;
    EGLConfig configuration;
    EGLContext driver_context;
    EGLSurface surface;
    GLsizei width, height;
    GLbitfield surface_buffers;  // enum gl_surface_buffer
    GLuint resolved_framebuffer; // in the driver, if the surface is multisampled

    struct share_group *shared;
    struct names framebuffers, queries, vertex_arrays;

    uint32_t errors; // bit N is the error GL_INVALID_ENUM + N
    GLint pack_alignment, unpack_alignment;
    GLuint program;
    struct buffer *array_buffer; // a reference, or null
    struct vertex_array *vertex_array, default_vertex_array;
};

extern struct context *current; // the one that commands go to, or null

// The guest can change any of it at any time.
extern struct renderer_memory *shared_memory;

// 3D: PPB_Graphics3D, and PPB_OpenGLES2 with its extensions. The calls are done by the renderer, a
// process of its own, which checks them all. The sandbox only encodes them, with code that is
// generated from protocol/gl.table, and remembers what it needs to find their data in guest memory.
//
//     stream         the connection to the renderer
//     context        finding a call's context
//     arrays         client-side arrays and indices
//     transfers      other calls whose data does not travel as it stands
//     graphics_3d    making contexts, swapping and losing them
#pragma once

#include "irt/pepper/objects.h"
#include "protocol/gl.h"

// An attribute of the default vertex array. No other can be client-side.
struct client_attribute {
    guest_address pointer;
    struct gl_layout layout;
};

struct vertex_array {
    bool exists;
    GLuint index_buffer;
};

// All of it is guarded by the GL lock.
struct gl_context {
    pp_resource resource;
    uint32_t number;     // in the renderer
    uint32_t connection; // it is lost unless this is the live one

    GLint pack_alignment, unpack_alignment;
    GLuint array_buffer;
    uint32_t enabled, client_side; // sets of attributes, with a bit for each
    struct client_attribute attributes[GL_ATTRIBUTE_LIMIT];

    GLuint vertex_array; // the bound one's name
    struct vertex_array default_vertex_array;
    struct vertex_array *vertex_arrays; // a record, by name
    size_t vertex_array_capacity;

    struct mapped_range *mapped_ranges; // a list of records
};

// By number. Both locks are held to change it.
extern struct gl_context *gl_contexts[GL_CONTEXT_LIMIT + 1];

// Makes the commands that follow go to this context. False if it has been lost.
bool gl_select(const struct gl_context *context);

// The renderer's selection has changed for another reason.
void gl_forget_selection(void);

// Takes the GL lock, and selects the resource's context. Null if it has none, or that is lost.
struct gl_context *gl_enter(pp_resource resource);

// Frees the ranges that are still mapped, with the Pepper lock.
void gl_drop_mapped_ranges(struct gl_context *context);

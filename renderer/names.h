// The names that a module has for one kind of object. They are small, and reused, as Chrome's were.
//
// OpenGL ES 2 makes a buffer, a texture or a renderbuffer when any name is bound, so the driver's
// names for those are the module's. The driver chooses a shader's or a program's name. A query or a
// vertex array has one name here, and another in the driver. So does a framebuffer, because Mesa
// has one set of names for all the contexts that share objects.
#pragma once

#include "protocol/gl.h"

struct name {
    bool is_used;
    GLuint in_driver; // of a query, a vertex array or a framebuffer
    union {
        struct buffer *buffer; // a reference; null until it is first bound
        struct vertex_array *vertex_array;
        uint32_t attributes; // the set that a program reads
    };
};

struct names {
    struct name *items;
    GLuint capacity;
    GLuint used_run; // the names from 1 to this are all in use
};

// Null unless the name is in use. The result is good until a name is added.
static inline struct name *names_find(const struct names *names, GLuint name)
{
    return name < names->capacity && names->items[name].is_used ? &names->items[name] : NULL;
}

// From the module's name to the driver's, and back. Both give 0 if there is no such object.
GLuint names_in_driver(const struct names *names, GLuint name);
GLuint names_in_module(const struct names *names, GLuint in_driver);

// Puts a name below GL_NAME_LIMIT in use, unless it is 0, which gives null.
struct name *names_claim(struct names *names, GLuint name);

// Raises an error, and claims none, if there are too few left.
bool names_generate(struct names *names, GLsizei count, GLuint *generated);

// Frees each of the names that is in use, after calling `destroy` for it.
void names_delete(struct names *names, GLsizei count, const GLuint *deleted,
                  void (*destroy)(GLuint name));
void names_forget(struct names *names, GLuint name);

// Calls `release` for each name that is in use, unless it is null.
void names_free(struct names *names, void (*release)(struct name *name));

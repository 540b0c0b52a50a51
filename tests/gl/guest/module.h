// A module that runs the case that each message names. A case that passes posts its name back.
#pragma once

#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <ppapi/c/pp_errors.h>
#include <ppapi/c/ppb_core.h>
#include <ppapi/c/ppb_graphics_3d.h>
#include <ppapi/gles2/gl2ext_ppapi.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SIDE 16 // of the context that a case starts with, which has alpha, depth and stencil

// Pixels as glReadPixels gives them.
#define CLEAR 0x00000000U
#define BLACK 0xff000000U
#define RED 0xff0000ffU
#define GREEN 0xff00ff00U
#define BLUE 0xffff0000U
#define WHITE 0xffffffffU

#define CASE(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        add_case(#name, name);                                                                     \
    }                                                                                              \
    static void name(void)
void add_case(const char *name, void (*run)(void));

#define CHECK(condition) check_equal(__FILE__, __LINE__, !!(condition), true)
#define EQUAL(actual, expected) check_equal(__FILE__, __LINE__, actual, expected)
#define RAISES(error, call) (EQUAL(glGetError(), GL_NO_ERROR), call, EQUAL(glGetError(), error))
void check_equal(const char *file, int line, int64_t actual, int64_t expected);

extern PP_Instance instance;
extern const PPB_Core *core;
extern const PPB_Graphics3D *graphics;
extern void (*on_context_lost)(void);

void post(const char *text);
void show(PP_Resource context);

// Makes it current. The list is of further attributes and their values.
#define NEW_CONTEXT(sharer, side, ...)                                                             \
    new_context(sharer,                                                                            \
                (const int32_t[]){PP_GRAPHICS3DATTRIB_WIDTH, side, PP_GRAPHICS3DATTRIB_HEIGHT,     \
                                  side, __VA_ARGS__ __VA_OPT__(, ) PP_GRAPHICS3DATTRIB_NONE})
PP_Resource new_context(PP_Resource sharer, const int32_t *attributes);

// Links and uses a program. Its attributes `position` and `extra` are numbers 0 and 1.
GLuint use_program(const char *vertex_source, const char *fragment_source);
// The same, with this body for the fragment shader's main, after these declarations. It can use
// `vec4 value`, which comes from attribute 1.
GLuint use_fragment(const char *declarations, const char *body);

extern const GLfloat square[8]; // a strip that covers the viewport
void draw_square(void);
void clear_to(uint32_t colour);
uint32_t pixel(int x, int y);
GLint integer(GLenum property);
GLuint new_buffer(GLenum target, GLsizeiptr size, const void *data);
GLuint new_texture(void);
GLuint new_framebuffer(void);

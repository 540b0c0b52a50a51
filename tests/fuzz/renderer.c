// What a sandbox that has been taken over sends to the renderer, here with the real driver.
//
// The input is a list of choices, from which each command is made just before the renderer reads
// it. Some are raw bytes. Every stream begins by setting up a context that is ready to draw.
#include "renderer/renderer.h"
#include "gl/commands.h"
#include "renderer/budget.h"
#include "renderer/driver.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/gl_commands.h"

#include <math.h>
#include <sanitizer/lsan_interface.h>
#include <string.h>

#define MEMORY_FOR_AN_INPUT (UINT64_C(8) * MIB)
#define LARGEST_DRAW 4096 // vertices; a larger one is checked, and then left out

#define PUT(...) put((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static struct renderer_memory memory;
static struct bytes input;
static uint8_t stream[64 * KIB];
static size_t stream_size, stream_sent;

static const char *const shaders[] = {
    "attribute vec4 a, b; attribute mat2 c; uniform mat4 m; uniform vec4 v[3]; varying vec4 w;"
    "void main() { gl_Position = a + m * v[2]; w = b + vec4(c); gl_PointSize = 2.0; }",
    "#version 100\nvarying lowp vec4 w; uniform sampler2D s; uniform ivec2 i;"
    "void main() { gl_FragColor = texture2D(s, w.xy) + vec4(i, i); }",
    "void main() {}",
};

// Mesa keeps some memory for good.
const char *__lsan_default_suppressions(void)
{
    return "leak:_dri.so\nleak:libEGL\nleak:libgallium\nleak:libLLVM\n";
}

static void put(const void *bytes, size_t size)
{
    REQUIRE(size <= sizeof stream - stream_size);
    memcpy(stream + stream_size, bytes, size);
    stream_size += size;
}

uint32_t put_word(uint32_t word)
{
    PUT(word);
    return word;
}

GLenum put_one_of(const GLenum *values, size_t count)
{
    uint8_t byte = take_byte(&input);
    return put_word(byte == UINT8_MAX ? (GLenum)take_number(&input) : values[byte % count]);
}

// Some parameters are plain numbers in the table, but only a few values get far.
uint32_t put_number(const char *parameter)
{
    static const GLenum formats[] = {GL_RGBA, GL_RGB, GL_LUMINANCE, GL_DEPTH_COMPONENT, GL_RGBA32F};
    static const GLenum masks[] = {GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT, GL_STENCIL_BUFFER_BIT};
    if (strcmp(parameter, "internal_format") == 0)
        return put_one_of(formats, COUNT_OF(formats));
    if (strcmp(parameter, "mask") == 0)
        return put_one_of(masks, COUNT_OF(masks));
    if (strcmp(parameter, "border") == 0)
        return put_one_of(&(GLenum){0}, 1);
    return put_word((uint32_t)take_number(&input));
}

GLfloat put_real(void)
{
    static const GLfloat reals[] = {0, 1, -1, 0.5F, 4, GL_LINEAR, 1e30F, INFINITY, NAN};
    union gl_word word = {.real = TAKE_ONE_OF(&input, reals)};
    put_word(word.natural);
    return word.real;
}

static void put_text(const char *text, size_t size)
{
    put_word((uint32_t)size);
    put(text, size);
}

// It is mostly of the right size. Its first words are chosen, and repeated to fill it.
void put_array(const char *parameter, int64_t size)
{
    uint8_t choice = take_byte(&input);
    if (strcmp(parameter, "text") == 0 && choice % 2 == 0) {
        const char *source = TAKE_ONE_OF(&input, shaders);
        stream_size -= sizeof(uint32_t); // the length, which this one replaces
        put_word((uint32_t)strlen(source));
        put_text(source, strlen(source));
        return;
    }
    if (choice >= 0xf0)
        size = choice % 8;
    if (size < 0 || size > (int64_t)sizeof stream / 2)
        size = 0;
    uint32_t words[4];
    for (size_t index = 0; index < COUNT_OF(words); index++)
        words[index] = (uint32_t)take_number(&input);
    put_word((uint32_t)size);
    for (size_t left = (size_t)size, part; left > 0; left -= part) {
        part = left < sizeof words ? left : sizeof words;
        put(words, part);
    }
}

void put_string(void)
{
    static const char *const names[] = {"a", "b", "c", "m", "v[1]", "v[99999999999]", "gl_", ""};
    const char *name = TAKE_ONE_OF(&input, names);
    put_text(name, strlen(name) + (take_byte(&input) < 0xf0 ? 1 : 0));
}

// For the rewriting in renderer/language.c. It goes to shader 1, if that still exists.
static void put_shader_of_pieces(void)
{
    static const char *const pieces[] = {"uniform lowp float u;",
                                         "float a = u",
                                         "void main() {",
                                         "const ",
                                         "#version 100",
                                         "mediump",
                                         "a",
                                         "=",
                                         ",",
                                         ";",
                                         "{",
                                         "}",
                                         "(",
                                         ")",
                                         "/*",
                                         "*/",
                                         "//",
                                         "#",
                                         "\\",
                                         "\r",
                                         "\n",
                                         " "};
    for (unsigned count = take_byte(&input) % 24U; count > 0; count--) {
        const char *piece = TAKE_ONE_OF(&input, pieces);
        PUT(COMMAND_SHADER_SOURCE_PART, 1, count == 1, (uint32_t)strlen(piece));
        put_text(piece, strlen(piece));
    }
    PUT(COMMAND_COMPILE_SHADER, 1);
}

// A new context's shaders and programs are numbered from 1.
static void put_beginning(void)
{
    const GLuint program = 3;
    uint8_t buffers = take_byte(&input);
    PUT(COMMAND_CREATE_CONTEXT, 1, 0, buffers, 8, 8);
    for (GLuint shader = 1; shader < program; shader++) {
        const char *source = shaders[shader - 1];
        PUT(COMMAND_CREATE_SHADER, shader == 1 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        PUT(COMMAND_SHADER_SOURCE_PART, shader, true, (uint32_t)strlen(source));
        put_text(source, strlen(source));
        PUT(COMMAND_COMPILE_SHADER, shader);
    }
    PUT(COMMAND_CREATE_PROGRAM, COMMAND_ATTACH_SHADER, program, 1, COMMAND_ATTACH_SHADER, program,
        2);
    PUT(COMMAND_LINK_PROGRAM, program, COMMAND_USE_PROGRAM, program);
    PUT(COMMAND_BIND_BUFFER, GL_ARRAY_BUFFER, 1);
    PUT(COMMAND_BUFFER_DATA, GL_ARRAY_BUFFER, 64, GL_STATIC_DRAW, 0);
    PUT(COMMAND_VERTEX_ATTRIB_POINTER, 0, 2, GL_FLOAT, false, 0, 8);
    PUT(COMMAND_ENABLE_VERTEX_ATTRIB_ARRAY, 0);
    PUT(COMMAND_BIND_RENDERBUFFER, GL_RENDERBUFFER, 1, COMMAND_BIND_TEXTURE, GL_TEXTURE_2D, 1);
    if (buffers & 0x80) // a second context, which shares the first one's objects
        PUT(COMMAND_CREATE_CONTEXT, 2, 1, buffers >> 3, 4, 4, COMMAND_USE_PROGRAM, program,
            COMMAND_BIND_BUFFER, GL_ARRAY_BUFFER, 1, COMMAND_SELECT_CONTEXT, 1);
}

// The renderer gives up at a command that needs a context if it has none.
static void put_command(void)
{
    uint8_t choice = take_byte(&input);
    if (!current) {
        PUT(COMMAND_CREATE_CONTEXT, 1, 0, choice, 8, 8, COMMAND_SELECT_CONTEXT, 1);
    } else if (choice < COMMAND_COUNT) {
        command_makers[choice]();
    } else if (choice == UINT8_MAX) {
        struct bytes raw = take_bytes(&input, take_byte(&input) % 32U);
        put(raw.data, raw.size);
    } else if (choice >= UINT8_MAX - 2) {
        put_shader_of_pieces();
    } else {
        static const enum command favourites[] = {COMMAND_DRAW_ARRAYS_INSTANCED,
                                                  COMMAND_DRAW_ELEMENTS_INSTANCED,
                                                  COMMAND_BIND_BUFFER,
                                                  COMMAND_BUFFER_DATA,
                                                  COMMAND_DELETE_BUFFERS,
                                                  COMMAND_VERTEX_ATTRIB_POINTER,
                                                  COMMAND_CLIENT_ARRAY,
                                                  COMMAND_CLIENT_INDICES,
                                                  COMMAND_TEX_IMAGE_2D,
                                                  COMMAND_ENABLE_VERTEX_ATTRIB_ARRAY,
                                                  COMMAND_SELECT_CONTEXT,
                                                  COMMAND_BIND_FRAMEBUFFER,
                                                  COMMAND_FRAMEBUFFER_TEXTURE_2D,
                                                  COMMAND_RENDERBUFFER_STORAGE};
        command_makers[favourites[choice % COUNT_OF(favourites)]]();
    }
}

// Batches end anywhere. One that has been handed back is overwritten, as a guest might do.
static struct bytes next_batch(void)
{
    const size_t longest = 37 + input.size % 1000;
    memset(stream, 0xa5, stream_sent);
    while (stream_sent == stream_size && input.size > 0) {
        stream_sent = stream_size = 0;
        put_command();
    }
    size_t size = stream_size - stream_sent < longest ? stream_size - stream_sent : longest;
    stream_sent += size;
    return (struct bytes){stream + stream_sent - size, size};
}

static GLint attribute_state(GLuint index, GLenum property)
{
    GLint value = 0;
    glGetVertexAttribiv(index, property, &value);
    return value;
}

// The driver is not instrumented. So this asks it which client-side arrays it is about to read, and
// reads their first and last elements here.
static void read_as_the_driver_would(struct gl_index_range range, GLsizei instances)
{
    for (GLuint index = 0; index < GL_ATTRIBUTE_LIMIT; index++) {
        if (!attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_ENABLED) ||
            attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING))
            continue;
        void *pointer;
        glGetVertexAttribPointerv(index, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
        struct gl_layout layout =
            gl_layout_of(attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_SIZE),
                         (GLenum)attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_TYPE),
                         attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_STRIDE),
                         (GLuint)attribute_state(index, GL_VERTEX_ATTRIB_ARRAY_DIVISOR));
        struct gl_span span = gl_span_of(layout, range, (uint32_t)instances);
        (void)*(volatile uint8_t *)((uintptr_t)pointer + span.start);
        (void)*(volatile uint8_t *)((uintptr_t)pointer + span.end - 1);
    }
}

__typeof__(glDrawArraysInstanced) real_draw_arrays __asm__("__real_glDrawArraysInstanced");
REPLACES(glDrawArraysInstanced, draw_arrays);
void draw_arrays(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
    read_as_the_driver_would((struct gl_index_range){(GLuint)first, (GLuint)(first + count - 1)},
                             instances);
    if ((int64_t)count * instances <= LARGEST_DRAW)
        real_draw_arrays(mode, first, count, instances);
}

__typeof__(glDrawElementsInstanced) real_draw_elements __asm__("__real_glDrawElementsInstanced");
REPLACES(glDrawElementsInstanced, draw_elements);
void draw_elements(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances)
{
    GLint buffer = 0;
    glGetIntegerv(GL_ELEMENT_ARRAY_BUFFER_BINDING, &buffer);
    const void *bytes = indices;
    if (buffer)
        bytes = glMapBufferRange(GL_ELEMENT_ARRAY_BUFFER, (GLintptr)indices,
                                 (GLsizeiptr)count * gl_index_size(type), GL_MAP_READ_BIT);
    REQUIRE(bytes);
    read_as_the_driver_would(gl_find_index_range(bytes, type, (uint32_t)count), instances);
    if (buffer)
        glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    if ((int64_t)count * instances <= LARGEST_DRAW)
        real_draw_elements(mode, count, type, indices, instances);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    struct error error;
    setenv("GALLIVM_PERF", "nopt", true); // or most of the time goes to optimising shaders
    REQUIRE(renderer_start(true, &error));

    // Mesa takes a long time to build its library of shader functions, and keeps that only as long
    // as a context that has compiled a shader.
    EGLContext keeper = driver_create_context(driver_choose_configuration(0), EGL_NO_CONTEXT);
    REQUIRE(eglMakeCurrent(driver, EGL_NO_SURFACE, EGL_NO_SURFACE, keeper));
    GLuint shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 1, shaders, NULL);
    glCompileShader(shader);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (struct bytes){data, size};
    stream_sent = stream_size = 0;
    memory.memory_allowed = budget_used() + MEMORY_FOR_AN_INPUT;
    put_beginning();
    renderer_serve(&memory, next_batch);
    return 0;
}

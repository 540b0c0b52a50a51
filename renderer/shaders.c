#include "renderer/shaders.h"

#include "base/memory.h"
#include "gl/decoders.h"
#include "renderer/context.h"
#include "renderer/errors.h"
#include "renderer/language.h"

#include <string.h>

#define LARGEST_UNIFORM 16 // values, in a mat4

static GLuint register_object(GLuint object, void (*destroy)(GLuint object))
{
    if (object >= GL_NAME_LIMIT) {
        destroy(object);
        raise_error(GL_OUT_OF_MEMORY);
        return 0;
    }
    struct name *name = names_claim(&current->shared->objects, object);
    if (name)
        name->attributes = 0;
    return object;
}

GLuint perform_create_program(void)
{
    return register_object(glCreateProgram(), glDeleteProgram);
}

GLuint perform_create_shader(GLenum type)
{
    return register_object(glCreateShader(type), glDeleteShader);
}

// An object that is in use outlives its deletion. The driver then refuses its name when it is gone.
static void forget_if_gone(GLuint object)
{
    if (object != 0 && !glIsProgram(object) && !glIsShader(object))
        names_forget(&current->shared->objects, object);
}

void perform_delete_program(GLuint program)
{
    glDeleteProgram(program);
    forget_if_gone(program);
}

void perform_delete_shader(GLuint shader)
{
    glDeleteShader(shader);
    forget_if_gone(shader);
}

void perform_shader_source_part(GLuint shader, GLboolean is_last, GLsizei length,
                                const GLchar *text)
{
    static char source[GL_RESULT_LIMIT];
    static size_t size; // all of `source` if the parts do not fit
    size_t room = sizeof source - size, part = strnlen(text, (size_t)length);
    part = part < room ? part : room;
    memcpy(source + size, text, part);
    size += part;
    if (!is_last)
        return;
    if (size == sizeof source) {
        raise_error(GL_OUT_OF_MEMORY);
    } else {
        source[size] = 0;
        glShaderSource(shader, 1, (const GLchar *[]){source}, NULL);
    }
    size = 0;
}

static bool compile(GLuint shader, const char *source)
{
    AUTO_FREE char *adapted = language_adapt(source);
    GLint is_compiled = GL_FALSE;
    glShaderSource(shader, 1, (const GLchar *[]){adapted}, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    return is_compiled;
}

// The module's own source is put back afterwards, for glGetShaderSource.
void perform_compile_shader(GLuint shader)
{
    GLint size = 0;
    glGetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &size);
    if (size <= 0) {
        glCompileShader(shader);
        return;
    }
    AUTO_FREE char *source = allocate((size_t)size, 1);
    glGetShaderSource(shader, size, NULL, source);
    AUTO_FREE char *moved = compile(shader, source) ? NULL : language_move_initialisers(source);
    if (moved && !compile(shader, moved))
        compile(shader, source); // so that the log is about the module's own lines
    glShaderSource(shader, 1, (const GLchar *[]){source}, NULL);
}

static uint32_t locations_taken(GLenum type)
{
    switch (type) {
    case GL_FLOAT_MAT2: return 2;
    case GL_FLOAT_MAT3: return 3;
    case GL_FLOAT_MAT4: return 4;
    default: return 1;
    }
}

static uint32_t attributes_read_by(GLuint program)
{
    GLint count = 0, name_size = 0;
    glGetProgramiv(program, GL_ACTIVE_ATTRIBUTES, &count);
    glGetProgramiv(program, GL_ACTIVE_ATTRIBUTE_MAX_LENGTH, &name_size);
    AUTO_FREE char *name = allocate((size_t)name_size + 1, 1);
    uint32_t set = 0;
    for (GLint index = 0; index < count; index++) {
        GLint size = 0;
        GLenum type = 0;
        glGetActiveAttrib(program, (GLuint)index, name_size, NULL, &size, &type, name);
        GLint location = glGetAttribLocation(program, name);
        if (location >= 0 && (GLuint)location < GL_ATTRIBUTE_LIMIT)
            set |= ((1U << locations_taken(type)) - 1) << location;
    }
    return set;
}

// After a failure, a program that is in use goes on as it was.
void perform_link_program(GLuint program)
{
    GLint is_linked = GL_FALSE;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (is_linked)
        names_find(&current->shared->objects, program)->attributes = attributes_read_by(program);
}

void perform_use_program(GLuint program)
{
    watch_for_error();
    glUseProgram(program);
    if (!has_failed())
        current->program = program;
}

// GL cannot be asked for a location's type. But the values that it writes are the same whatever
// was there before, and the rest are not.
GLsizei uniform_value_count(GLuint program, GLint location)
{
    GLint over_zeros[LARGEST_UNIFORM] = {0}, over_ones[LARGEST_UNIFORM];
    memset(over_ones, UINT8_MAX, sizeof over_ones);
    glGetUniformiv(program, location, over_zeros);
    glGetUniformiv(program, location, over_ones);
    GLsizei count = 0;
    while (count < LARGEST_UNIFORM && over_zeros[count] == over_ones[count])
        count++;
    return count;
}

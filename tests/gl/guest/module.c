#include "module.h"

#include <ppapi/c/ppb_instance.h>
#include <ppapi/c/ppb_messaging.h>
#include <ppapi/c/ppb_var.h>
#include <ppapi/c/ppp.h>
#include <ppapi/c/ppp_graphics_3d.h>
#include <ppapi/c/ppp_instance.h>
#include <ppapi/c/ppp_messaging.h>
#include <stdio.h>
#include <stdlib.h>

PP_Instance instance;
const PPB_Core *core;
const PPB_Graphics3D *graphics;
void (*on_context_lost)(void);
const GLfloat square[8] = {-1, -1, 1, -1, -1, 1, 1, 1};

static PPB_GetInterface get_interface;
static struct {
    const char *name;
    void (*run)(void);
} cases[64];
static size_t case_count;

void add_case(const char *name, void (*run)(void))
{
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void check_equal(const char *file, int line, int64_t actual, int64_t expected)
{
    if (actual == expected)
        return;
    fprintf(stderr, "%s:%d: 0x%llx is not 0x%llx\n", file, line, (long long)actual,
            (long long)expected);
    exit(1);
}

void post(const char *text)
{
    const PPB_Var *vars = get_interface(PPB_VAR_INTERFACE);
    const PPB_Messaging *messaging = get_interface(PPB_MESSAGING_INTERFACE);
    messaging->PostMessage(instance, vars->VarFromUtf8(text, (uint32_t)strlen(text)));
}

void show(PP_Resource context)
{
    const PPB_Instance *instances = get_interface(PPB_INSTANCE_INTERFACE);
    CHECK(instances->BindGraphics(instance, context));
}

PP_Resource new_context(PP_Resource sharer, const int32_t *attributes)
{
    PP_Resource context = graphics->Create(instance, sharer, attributes);
    glSetCurrentContextPPAPI(context);
    return context;
}

static void attach(GLuint program, GLenum type, const char *source)
{
    GLuint shader = glCreateShader(type);
    char log[512] = "";
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    fputs(log, stderr);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint use_program(const char *vertex_source, const char *fragment_source)
{
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex_source);
    attach(program, GL_FRAGMENT_SHADER, fragment_source);
    glBindAttribLocation(program, 0, "position");
    glBindAttribLocation(program, 1, "extra");
    glLinkProgram(program);
    glUseProgram(program);
    EQUAL(glGetError(), GL_NO_ERROR);
    return program;
}

GLuint use_fragment(const char *declarations, const char *body)
{
    char source[1024];
    snprintf(source, sizeof source,
             "precision mediump float; varying vec4 value;\n%s\nvoid main() { %s; }", declarations,
             body);
    return use_program("attribute vec4 position, extra; varying vec4 value;"
                       "void main() { gl_Position = position; value = extra; }",
                       source);
}

void draw_square(void)
{
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, square);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void clear_to(uint32_t colour)
{
    glClearColor((float)(colour & 1), (float)(colour >> 8 & 1), (float)(colour >> 16 & 1),
                 (float)(colour >> 24 & 1));
    glClear(GL_COLOR_BUFFER_BIT);
}

uint32_t pixel(int x, int y)
{
    uint32_t colour = 0x12345678;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &colour);
    return colour;
}

GLint integer(GLenum property)
{
    GLint values[2] = {-1, -1};
    glGetIntegerv(property, values);
    EQUAL(values[1], -1);
    return values[0];
}

GLuint new_buffer(GLenum target, GLsizeiptr size, const void *data)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, data, GL_STATIC_DRAW);
    return buffer;
}

GLuint new_texture(void)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

GLuint new_framebuffer(void)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return framebuffer;
}

static void handle_message(PP_Instance unused, struct PP_Var message)
{
    (void)unused;
    const PPB_Var *vars = get_interface(PPB_VAR_INTERFACE);
    uint32_t length;
    const char *name = vars->VarToUtf8(message, &length);
    size_t index = 0;
    while (strlen(cases[index].name) != length || memcmp(cases[index].name, name, length) != 0)
        CHECK(++index < case_count);
    PP_Resource context =
        NEW_CONTEXT(0, SIDE, PP_GRAPHICS3DATTRIB_ALPHA_SIZE, 8, PP_GRAPHICS3DATTRIB_DEPTH_SIZE, 16);
    if (!context) {
        post("no context");
        return;
    }
    cases[index].run();
    EQUAL(glGetError(), GL_NO_ERROR);
    post(cases[index].name);
}

static PP_Bool did_create(PP_Instance created, uint32_t count, const char *names[],
                          const char *values[])
{
    (void)count, (void)names, (void)values;
    instance = created;
    return PP_TRUE;
}

static void context_lost(PP_Instance loser)
{
    EQUAL(loser, instance);
    if (on_context_lost)
        on_context_lost();
}

int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface given)
{
    (void)module;
    get_interface = given;
    core = get_interface(PPB_CORE_INTERFACE);
    graphics = get_interface(PPB_GRAPHICS_3D_INTERFACE);
    return glInitializePPAPI(get_interface) ? PP_OK : PP_ERROR_FAILED;
}

void PPP_ShutdownModule(void)
{
    glTerminatePPAPI();
}

const void *PPP_GetInterface(const char *name)
{
    static const PPP_Instance instances = {.DidCreate = did_create};
    static const PPP_Messaging messaging = {handle_message};
    static const PPP_Graphics3D losses = {context_lost};
    if (strcmp(name, PPP_INSTANCE_INTERFACE) == 0)
        return &instances;
    if (strcmp(name, PPP_MESSAGING_INTERFACE) == 0)
        return &messaging;
    return strcmp(name, PPP_GRAPHICS_3D_INTERFACE) == 0 ? &losses : NULL;
}

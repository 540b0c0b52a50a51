// Contexts and their surfaces. A surface is a pbuffer, and so it is framebuffer 0 in the driver
// too.
#include "base/memory.h"
#include "gl/decoders.h"
#include "protocol/channel.h"
#include "renderer/budget.h"
#include "renderer/buffers.h"
#include "renderer/driver.h"
#include "renderer/errors.h"
#include "renderer/framebuffers.h"
#include "renderer/vertex_arrays.h"

static struct context *contexts[GL_CONTEXT_LIMIT + 1];

static struct context *find_context(GLuint number)
{
    return number <= GL_CONTEXT_LIMIT ? contexts[number] : NULL;
}

// If this failed, commands would go to one context and their checks to another.
static void make_current(struct context *context)
{
    EGLSurface surface = context ? context->surface : EGL_NO_SURFACE;
    if (!eglMakeCurrent(driver, surface, surface, context ? context->driver_context : NULL))
        abort();
    current = context;
}

void perform_select_context(GLuint number)
{
    if (find_context(number) != current)
        make_current(find_context(number));
}

static uint64_t bytes_per_pixel(GLbitfield buffers)
{
    uint64_t sample = buffers & GL_SURFACE_DEPTH_AND_STENCIL ? 8 : 4;
    return buffers & GL_SURFACE_MULTISAMPLED ? (GL_SURFACE_SAMPLES + 2) * sample : sample;
}

// Leaves the context current, unless it fails. A new pbuffer holds whatever its memory held.
static bool replace_surface(struct context *context, GLsizei width, GLsizei height)
{
    if (!gl_is_surface_size(width, height) ||
        !budget_allows((uint64_t)(width * height) * bytes_per_pixel(context->surface_buffers)))
        return false;
    EGLSurface old = context->surface;
    EGLSurface surface =
        eglCreatePbufferSurface(driver, context->configuration,
                                (const EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    if (!surface)
        return false;
    context->surface = surface;
    context->width = width;
    context->height = height;
    make_current(context);
    if (old)
        eglDestroySurface(driver, old);

    struct framebuffer_bindings bindings = save_framebuffers();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    clear_framebuffer();
    resize_resolved_framebuffer();
    restore_framebuffers(bindings);
    glFinish(); // so that its memory is counted now
    return true;
}

GLboolean perform_resize_surface(GLsizei width, GLsizei height)
{
    return replace_surface(current, width, height);
}

GLboolean perform_create_context(GLuint number, GLuint sharer, GLbitfield buffers, GLsizei width,
                                 GLsizei height)
{
    const struct context *other = find_context(sharer);
    if (number == 0 || number > GL_CONTEXT_LIMIT || contexts[number] || (sharer != 0 && !other))
        return false;
    EGLConfig configuration = driver_choose_configuration(buffers);
    EGLContext driver_context =
        configuration ? driver_create_context(configuration, other ? other->driver_context : NULL)
                      : NULL;
    if (!driver_context)
        return false;
    struct context *context = contexts[number] = allocate(1, sizeof *context);
    *context = (struct context){
        .number = number,
        .configuration = configuration,
        .driver_context = driver_context,
        .surface_buffers = buffers,
        .shared = other ? other->shared : allocate(1, sizeof *context->shared),
        .pack_alignment = 4,
        .unpack_alignment = 4,
        .vertex_array = &context->default_vertex_array,
    };
    context->shared->context_count++;
    if (replace_surface(context, width, height))
        return true;
    perform_destroy_context(number);
    return false;
}

static void leave_group(struct share_group *group)
{
    if (--group->context_count > 0)
        return;
    names_free(&group->buffers, buffer_release_name);
    names_free(&group->textures, NULL);
    names_free(&group->renderbuffers, NULL);
    names_free(&group->objects, NULL);
    free(group);
}

// Leaves no context current.
void perform_destroy_context(GLuint number)
{
    struct context *context = find_context(number);
    if (!context)
        return;
    make_current(context);
    destroy_all_framebuffers();
    glFinish();
    make_current(NULL);
    eglDestroyContext(driver, context->driver_context);
    if (context->surface)
        eglDestroySurface(driver, context->surface);

    buffer_assign(&context->array_buffer, NULL);
    vertex_array_drop_buffers(&context->default_vertex_array);
    names_free(&context->vertex_arrays, vertex_array_release_name);
    names_free(&context->queries, NULL);
    leave_group(context->shared);
    free(context);
    contexts[number] = NULL;
}

static void read_picture(uint32_t *pixels)
{
    struct framebuffer_bindings bindings = save_framebuffers();
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    resolve_for_reading();
    glPixelStorei(GL_PACK_ALIGNMENT, 4);
    glPixelStorei(GL_PACK_REVERSE_ROW_ORDER_ANGLE, GL_TRUE);
    glReadPixels(0, 0, current->width, current->height, GL_BGRA_EXT, GL_UNSIGNED_BYTE, pixels);
    glPixelStorei(GL_PACK_REVERSE_ROW_ORDER_ANGLE, GL_FALSE);
    glPixelStorei(GL_PACK_ALIGNMENT, current->pack_alignment);
    restore_framebuffers(bindings);
}

// The surface keeps its contents.
void perform_swap(GLuint picture, GLboolean sends_notice)
{
    if (picture < RENDERER_PICTURE_COUNT)
        read_picture(shared_memory->pictures[picture]);
    else
        glFinish();
    if (sends_notice)
        channel_send(RENDERER_SOCKET_DESCRIPTOR,
                     &(struct renderer_notice){.swapped_context = current->number},
                     sizeof(struct renderer_notice), -1);
}

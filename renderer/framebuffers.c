#include "renderer/framebuffers.h"

#include "gl/decoders.h"
#include "renderer/budget.h"
#include "renderer/errors.h"

#include <string.h>

// The driver's name for the renderbuffer of the current context's resolved framebuffer. No module
// can give such a name.
static GLuint resolved_renderbuffer(void)
{
    return GL_NAME_LIMIT + current->number;
}

static GLuint new_driver_framebuffer(void)
{
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    if (!framebuffer)
        abort(); // the surface would be bound in its place
    return framebuffer;
}

static GLuint driver_value(GLenum property)
{
    GLint value = 0;
    glGetIntegerv(property, &value);
    return (GLuint)value;
}

struct framebuffer_bindings save_framebuffers(void)
{
    return (struct framebuffer_bindings){driver_value(GL_READ_FRAMEBUFFER_BINDING),
                                         driver_value(GL_DRAW_FRAMEBUFFER_BINDING),
                                         driver_value(GL_RENDERBUFFER_BINDING)};
}

void restore_framebuffers(struct framebuffer_bindings bindings)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, bindings.read);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, bindings.draw);
    if (driver_value(GL_RENDERBUFFER_BINDING) != bindings.renderbuffer)
        perform_bind_renderbuffer(GL_RENDERBUFFER, bindings.renderbuffer);
}

// Returns whether it was on.
static bool set_scissor_test(bool is_on)
{
    bool was_on = glIsEnabled(GL_SCISSOR_TEST);
    if (is_on)
        glEnable(GL_SCISSOR_TEST);
    else
        glDisable(GL_SCISSOR_TEST);
    return was_on;
}

void clear_framebuffer(void)
{
    GLboolean colour_mask[4];
    glGetBooleanv(GL_COLOR_WRITEMASK, colour_mask);
    GLboolean depth_mask = driver_value(GL_DEPTH_WRITEMASK) != 0;
    GLuint stencil_mask = driver_value(GL_STENCIL_WRITEMASK);
    GLenum draw_buffer = driver_value(GL_DRAW_BUFFER0);
    bool had_scissor = set_scissor_test(false);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthMask(GL_TRUE);
    glStencilMaskSeparate(GL_FRONT, UINT32_MAX);
    if (draw_buffer == GL_NONE) // only the surface's can be
        glDrawBuffers(1, &(GLenum){GL_BACK});

    glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0);

    if (draw_buffer == GL_NONE)
        glDrawBuffers(1, &draw_buffer);
    glStencilMaskSeparate(GL_FRONT, stencil_mask);
    glDepthMask(depth_mask);
    glColorMask(colour_mask[0], colour_mask[1], colour_mask[2], colour_mask[3]);
    set_scissor_test(had_scissor);
}

void resize_resolved_framebuffer(void)
{
    if (!(current->surface_buffers & GL_SURFACE_MULTISAMPLED))
        return;
    if (!current->resolved_framebuffer)
        current->resolved_framebuffer = new_driver_framebuffer();
    GLuint renderbuffer = resolved_renderbuffer();
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER,
                          current->surface_buffers & GL_SURFACE_ALPHA ? GL_RGBA8 : GL_RGB8,
                          current->width, current->height);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, current->resolved_framebuffer);
    glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              renderbuffer);
    clear_framebuffer();
}

// Left to itself, llvmpipe would read only each pixel's first sample.
void resolve_for_reading(void)
{
    if (!(current->surface_buffers & GL_SURFACE_MULTISAMPLED) ||
        driver_value(GL_READ_FRAMEBUFFER_BINDING) != 0)
        return;
    GLsizei width = current->width, height = current->height;
    bool had_scissor = set_scissor_test(false);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, current->resolved_framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, current->resolved_framebuffer);
    set_scissor_test(had_scissor);
}

void perform_gen_framebuffers(GLsizei count, GLuint *names)
{
    names_generate(&current->framebuffers, count, names);
}

void perform_bind_framebuffer(GLenum target, GLuint framebuffer)
{
    struct name *name = names_claim(&current->framebuffers, framebuffer);
    if (name && !name->in_driver)
        name->in_driver = new_driver_framebuffer();
    glBindFramebuffer(target, name ? name->in_driver : 0);
}

GLboolean perform_is_framebuffer(GLuint framebuffer)
{
    return names_in_driver(&current->framebuffers, framebuffer) != 0;
}

GLuint bound_framebuffer(GLenum binding)
{
    return names_in_module(&current->framebuffers, driver_value(binding));
}

static void release_framebuffer(struct name *name)
{
    glDeleteFramebuffers(1, &name->in_driver);
}

static void destroy_framebuffer(GLuint framebuffer)
{
    release_framebuffer(names_find(&current->framebuffers, framebuffer));
}

void destroy_all_framebuffers(void)
{
    names_free(&current->framebuffers, release_framebuffer);
    glDeleteFramebuffers(1, &current->resolved_framebuffer);
    glDeleteRenderbuffers(1, &(GLuint){resolved_renderbuffer()});
}

void perform_delete_framebuffers(GLsizei count, const GLuint *names)
{
    names_delete(&current->framebuffers, count, names, destroy_framebuffer);
}

void perform_gen_renderbuffers(GLsizei count, GLuint *names)
{
    names_generate(&current->shared->renderbuffers, count, names);
}

void perform_bind_renderbuffer(GLenum target, GLuint renderbuffer)
{
    names_claim(&current->shared->renderbuffers, renderbuffer);
    glBindRenderbuffer(target, renderbuffer);
}

static void destroy_renderbuffer(GLuint name)
{
    glDeleteRenderbuffers(1, &name);
}

void perform_delete_renderbuffers(GLsizei count, const GLuint *names)
{
    names_delete(&current->shared->renderbuffers, count, names, destroy_renderbuffer);
}

static GLenum attachment_for(GLenum format)
{
    switch (format) {
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24: return GL_DEPTH_ATTACHMENT;
    case GL_DEPTH24_STENCIL8: return GL_DEPTH_STENCIL_ATTACHMENT;
    case GL_STENCIL_INDEX8: return GL_STENCIL_ATTACHMENT;
    default: return GL_COLOR_ATTACHMENT0;
    }
}

// One that makes no complete framebuffer cannot be read either.
static void clear_renderbuffer(GLenum format)
{
    struct framebuffer_bindings bindings = save_framebuffers();
    GLuint framebuffer = new_driver_framebuffer();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachment_for(format), GL_RENDERBUFFER,
                              bindings.renderbuffer);
    if (glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        clear_framebuffer();
    restore_framebuffers(bindings);
    glDeleteFramebuffers(1, &framebuffer);
}

void perform_renderbuffer_storage_multisample(GLenum target, GLsizei samples, GLenum format,
                                              GLsizei width, GLsizei height)
{
    uint64_t sample_size = format == GL_RGBA32F ? 16 : format == GL_RGBA16F ? 8 : 4;
    uint64_t sample_count = samples ? align_up((uint64_t)samples, GL_SURFACE_SAMPLES) : 1;
    if (!budget_allows(sample_size * sample_count * (uint64_t)width * (uint64_t)height)) {
        raise_error(GL_OUT_OF_MEMORY);
        return;
    }
    // Clearing goes by name. If another context has deleted the bound one, this finds out.
    perform_bind_renderbuffer(target, driver_value(GL_RENDERBUFFER_BINDING));
    watch_for_error();
    glRenderbufferStorageMultisample(target, samples, format, width, height);
    if (!has_failed())
        clear_renderbuffer(format);
}

void perform_renderbuffer_storage(GLenum target, GLenum format, GLsizei width, GLsizei height)
{
    perform_renderbuffer_storage_multisample(target, 0, format, width, height);
}

// The driver leaves alone any pixel that lies outside the framebuffer.
void perform_read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                         GLenum type, void *pixels)
{
    int64_t size = gl_image_size(current->pack_alignment, width, height, format, type);
    if (gl_row_step(1, 1, format, type) == 0 || size > GL_RESULT_LIMIT) {
        raise_error(GL_INVALID_OPERATION);
        return;
    }
    memset(pixels, 0, (size_t)size);
    struct framebuffer_bindings bindings = save_framebuffers();
    resolve_for_reading();
    glReadPixels(x, y, width, height, format, type, pixels);
    restore_framebuffers(bindings);
}

// The driver adds the size to the corner, which could overflow.
void perform_scissor(GLint x, GLint y, GLsizei width, GLsizei height)
{
    const GLsizei longest = 2 * GL_COORDINATE_LIMIT;
    glScissor(x, y, width < longest ? width : longest, height < longest ? height : longest);
}

// Textures. The driver knows each level's size, and checks that a part lies within it.
#include "gl/decoders.h"
#include "renderer/budget.h"
#include "renderer/errors.h"
#include "renderer/framebuffers.h"

void perform_gen_textures(GLsizei count, GLuint *names)
{
    names_generate(&current->shared->textures, count, names);
}

void perform_bind_texture(GLenum target, GLuint texture)
{
    names_claim(&current->shared->textures, texture);
    glBindTexture(target, texture);
}

static void destroy_texture(GLuint name)
{
    glDeleteTextures(1, &name);
}

void perform_delete_textures(GLsizei count, const GLuint *names)
{
    names_delete(&current->shared->textures, count, names, destroy_texture);
}

void perform_pixel_storei(GLenum property, GLint value)
{
    if (property == GL_PACK_ALIGNMENT)
        current->pack_alignment = value;
    else
        current->unpack_alignment = value;
    glPixelStorei(property, value);
}

// The driver may pad a pixel to four bytes, and makes room for the mipmaps and for all six faces of
// a cube when it is given the first.
static bool has_room(GLenum target, GLint level, GLsizei width, GLsizei height, int64_t pixel_size)
{
    uint64_t size = (uint64_t)width * (uint64_t)height * align_up((uint64_t)pixel_size, 4);
    uint64_t faces = target == GL_TEXTURE_CUBE_MAP_POSITIVE_X ? 6 : 1;
    if (width > GL_SIDE_LIMIT >> level || height > GL_SIDE_LIMIT >> level)
        return refuse(GL_INVALID_VALUE);
    return budget_allows(size * faces) || refuse(GL_OUT_OF_MEMORY);
}

// OpenGL ES 3 has other numbers for half floats and sRGB, and can draw only into a sized format of
// floats.
static const struct sized_format {
    GLenum format, type, sized, driver_format, driver_type;
} sized_formats[] = {
    {GL_RGBA, GL_FLOAT, GL_RGBA32F, GL_RGBA, GL_FLOAT},
    {GL_RGBA, GL_HALF_FLOAT_OES, GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT},
    {GL_RGB, GL_FLOAT, GL_RGB32F, GL_RGB, GL_FLOAT},
    {GL_RGB, GL_HALF_FLOAT_OES, GL_RGB16F, GL_RGB, GL_HALF_FLOAT},
    {GL_RG, GL_FLOAT, GL_RG32F, GL_RG, GL_FLOAT},
    {GL_RG, GL_HALF_FLOAT_OES, GL_RG16F, GL_RG, GL_HALF_FLOAT},
    {GL_RG, GL_UNSIGNED_BYTE, GL_RG8, GL_RG, GL_UNSIGNED_BYTE},
    {GL_RED, GL_FLOAT, GL_R32F, GL_RED, GL_FLOAT},
    {GL_RED, GL_HALF_FLOAT_OES, GL_R16F, GL_RED, GL_HALF_FLOAT},
    {GL_RED, GL_UNSIGNED_BYTE, GL_R8, GL_RED, GL_UNSIGNED_BYTE},
    {GL_SRGB_EXT, GL_UNSIGNED_BYTE, GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE},
    {GL_SRGB_ALPHA_EXT, GL_UNSIGNED_BYTE, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
};

static struct sized_format sized_format_of(GLenum format, GLenum type)
{
    for (size_t index = 0; index < COUNT_OF(sized_formats); index++)
        if (sized_formats[index].format == format && sized_formats[index].type == type)
            return sized_formats[index];
    return (struct sized_format){format, type, format, format, type};
}

void perform_tex_image_2d(GLenum target, GLint level, GLint internal_format, GLsizei width,
                          GLsizei height, GLint border, GLenum format, GLenum type,
                          const void *pixels)
{
    struct sized_format entry = sized_format_of(format, type);
    int64_t pixel_size = gl_row_step(1, 1, format, type);
    if (pixel_size == 0 ||
        (internal_format != (GLint)format && internal_format != (GLint)entry.sized))
        raise_error(GL_INVALID_OPERATION);
    else if (has_room(target, level, width, height, pixel_size))
        glTexImage2D(target, level, (GLint)entry.sized, width, height, border, entry.driver_format,
                     entry.driver_type, pixels);
}

void perform_tex_sub_image_2d(GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                              GLsizei height, GLenum format, GLenum type, const void *pixels)
{
    struct sized_format entry = sized_format_of(format, type);
    if (gl_row_step(1, 1, format, type) == 0)
        raise_error(GL_INVALID_OPERATION);
    else
        glTexSubImage2D(target, level, x, y, width, height, entry.driver_format, entry.driver_type,
                        pixels);
}

// Every format has blocks of four pixels by four.
static bool is_compressed_size(GLenum format, GLsizei width, GLsizei height, GLsizei size)
{
    bool has_alpha_block =
        format == GL_COMPRESSED_RGBA_S3TC_DXT3_EXT || format == GL_COMPRESSED_RGBA_S3TC_DXT5_EXT;
    GLsizei blocks = ((width + 3) / 4) * ((height + 3) / 4);
    return size == blocks * (has_alpha_block ? 16 : 8) || refuse(GL_INVALID_VALUE);
}

void perform_compressed_tex_image_2d(GLenum target, GLint level, GLenum format, GLsizei width,
                                     GLsizei height, GLint border, GLsizei size, const void *data)
{
    if (is_compressed_size(format, width, height, size) &&
        has_room(target, level, width, height, 1))
        glCompressedTexImage2D(target, level, format, width, height, border, size, data);
}

void perform_compressed_tex_sub_image_2d(GLenum target, GLint level, GLint x, GLint y,
                                         GLsizei width, GLsizei height, GLenum format, GLsizei size,
                                         const void *data)
{
    if (is_compressed_size(format, width, height, size))
        glCompressedTexSubImage2D(target, level, x, y, width, height, format, size, data);
}

void perform_copy_tex_sub_image_2d(GLenum target, GLint level, GLint to_x, GLint to_y, GLint x,
                                   GLint y, GLsizei width, GLsizei height)
{
    struct framebuffer_bindings bindings = save_framebuffers();
    resolve_for_reading();
    glCopyTexSubImage2D(target, level, to_x, to_y, x, y, width, height);
    restore_framebuffers(bindings);
}

static bool is_within_surface(GLint x, GLint y, GLsizei width, GLsizei height)
{
    return x >= 0 && y >= 0 && x + width <= current->width && y + height <= current->height;
}

// The driver does not write a pixel whose source is outside the framebuffer. So unless all of them
// are known to be inside, the new image is cleared, and then copied again.
void perform_copy_tex_image_2d(GLenum target, GLint level, GLenum format, GLint x, GLint y,
                               GLsizei width, GLsizei height, GLint border)
{
    if (!has_room(target, level, width, height, 1))
        return;
    int64_t size =
        gl_image_size(current->unpack_alignment, width, height, format, GL_UNSIGNED_BYTE);
    void *zeros = calloc(1, (size_t)size + 1);
    if (!zeros) {
        raise_error(GL_OUT_OF_MEMORY);
        return;
    }
    struct framebuffer_bindings bindings = save_framebuffers();
    resolve_for_reading();
    watch_for_error();
    glCopyTexImage2D(target, level, format, x, y, width, height, border);
    if (!has_failed() && !(bindings.read == 0 && is_within_surface(x, y, width, height))) {
        glTexImage2D(target, level, (GLint)format, width, height, 0, format, GL_UNSIGNED_BYTE,
                     zeros);
        glCopyTexSubImage2D(target, level, 0, 0, x, y, width, height);
    }
    free(zeros);
    restore_framebuffers(bindings);
}

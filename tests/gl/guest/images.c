// Textures, renderbuffers and framebuffers.
#include "module.h"

static void use_texture(void)
{
    use_fragment("uniform sampler2D image;", "gl_FragColor = texture2D(image, value.xy)");
}

static uint32_t sample(GLfloat s, GLfloat t)
{
    glVertexAttrib2f(1, s, t);
    draw_square();
    return pixel(0, 0);
}

static void draw_into(GLuint texture)
{
    new_framebuffer();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    EQUAL(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_COMPLETE);
}

static GLuint attach_renderbuffer(GLenum attachment, GLenum format, GLsizei samples)
{
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    if (samples)
        glRenderbufferStorageMultisampleEXT(GL_RENDERBUFFER, samples, format, SIDE, SIDE);
    else
        glRenderbufferStorage(GL_RENDERBUFFER, format, SIDE, SIDE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

CASE(textures_of_any_size_and_alignment)
{
    const GLubyte padded[] = {255, 0, 0, 9, 0, 255, 0, 9, 0, 0, 255};
    use_texture();
    GLuint texture = new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 3, 0, GL_RGB, GL_UNSIGNED_BYTE, padded);
    EQUAL(sample(0.5F, 0.5F), GREEN);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 1, 1, 2, GL_RGB, GL_UNSIGNED_BYTE, "\377\0\0\0\0\377");
    EQUAL(sample(0.5F, 0.5F), RED);
    memcpy(glMapTexSubImage2DCHROMIUM(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE,
                                      GL_WRITE_ONLY),
           "\0\0\0", 3); // never unmapped, or sent
    void *row = glMapTexSubImage2DCHROMIUM(GL_TEXTURE_2D, 0, 0, 1, 1, 1, GL_RGB, GL_UNSIGNED_BYTE,
                                           GL_WRITE_ONLY);
    glUnmapTexSubImage2DCHROMIUM(memset(row, 255, 3));
    glGenerateMipmap(GL_TEXTURE_2D);
    EQUAL(sample(0.5F, 0.5F), WHITE);

    RAISES(GL_INVALID_VALUE,
           glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 2, 1, 2, GL_RGB, GL_UNSIGNED_BYTE, padded));
    RAISES(GL_INVALID_VALUE,
           glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, -1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL));
    RAISES(GL_INVALID_OPERATION,
           glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 9, 9, 0, GL_RGBA, GL_UNSIGNED_SHORT, padded));
    RAISES(GL_INVALID_ENUM, glBindTexture(GL_TEXTURE_3D_OES, texture));
    CHECK(glIsTexture(texture));
    glDeleteTextures(1, &texture);
    CHECK(!glIsTexture(texture));
    EQUAL(new_texture(), texture);
}

CASE(every_texture_format)
{
    const struct {
        GLenum format, type;
        uint32_t expected;
        const void *data;
    } rows[] = {
        {GL_ALPHA, GL_UNSIGNED_BYTE, BLACK, "\377"},
        {GL_LUMINANCE, GL_UNSIGNED_BYTE, WHITE, "\377"},
        {GL_LUMINANCE_ALPHA, GL_FLOAT, BLACK, (const GLfloat[]){0, 1}},
        {GL_RED_EXT, GL_UNSIGNED_BYTE, RED, "\377"},
        {GL_RG_EXT, GL_FLOAT, GREEN, (const GLfloat[]){0, 1}},
        {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, BLUE, &(GLushort){0x001f}},
        {GL_RGB, GL_HALF_FLOAT_OES, GREEN, (const GLushort[]){0, 0x3c00, 0}},
        {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, RED, &(GLushort){0xf00f}},
        {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, RED, &(GLushort){0xf801}},
        {GL_BGRA_EXT, GL_UNSIGNED_BYTE, BLUE, "\377\0\0\377"},
        {GL_SRGB_EXT, GL_UNSIGNED_BYTE, 0xff000037, "\200\0\0"},
        {GL_SRGB_ALPHA_EXT, GL_UNSIGNED_BYTE, 0xff000037, "\200\0\0\377"},
        {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, WHITE, "\377\377"},
        {GL_DEPTH_STENCIL_OES, GL_UNSIGNED_INT_24_8_OES, WHITE, "\377\377\377\377"},
    };
    use_texture();
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++) {
        new_texture();
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)rows[index].format, 1, 1, 0, rows[index].format,
                     rows[index].type, rows[index].data);
        EQUAL(glGetError() << 8 | index, index);
        EQUAL(sample(0, 0) + index, rows[index].expected + index);
    }
    CHECK(strstr((const char *)glGetString(GL_EXTENSIONS), "GL_EXT_sRGB "));
}

CASE(compressed_textures)
{
    const GLenum dxt1 = GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
    const GLushort red[4] = {0xf800}, blue[4] = {0x001f};
    GLint formats[8] = {0};
    glGetIntegerv(GL_COMPRESSED_TEXTURE_FORMATS, formats);
    EQUAL(integer(GL_NUM_COMPRESSED_TEXTURE_FORMATS), 5);
    CHECK(formats[0] == (GLint)dxt1 && formats[4] == GL_ETC1_RGB8_OES && formats[5] == 0);
    use_texture();
    new_texture();
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, dxt1, 4, 4, 0, sizeof red, red);
    EQUAL(sample(0.5F, 0.5F), RED);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, dxt1, sizeof blue, blue);
    EQUAL(sample(0.5F, 0.5F), BLUE);
    RAISES(GL_INVALID_VALUE, glCompressedTexImage2D(GL_TEXTURE_2D, 0, dxt1, 8, 8, 0, 8, red));
    RAISES(
        GL_INVALID_ENUM,
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGBA_ASTC_4x4_KHR, 1, 1, 0, 8, red));
}

CASE(float_textures_can_be_drawn_into)
{
    const GLenum types[] = {GL_FLOAT, GL_HALF_FLOAT_OES};
    use_fragment("", "gl_FragColor = vec4(300, -2, 0.5, 1)");
    for (size_t index = 0; index < 2; index++) {
        GLfloat result[4];
        GLuint texture = new_texture();
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4, 4, 0, GL_RGBA, types[index], NULL);
        draw_into(texture);
        draw_square();
        glReadPixels(1, 1, 1, 1, GL_RGBA, GL_FLOAT, result);
        CHECK(result[0] == 300 && result[1] == -2);
    }
}

// As for a shadow map: no colour, and a linear filter, which OpenGL ES 3 would refuse for depths.
CASE(depth_textures_can_be_drawn_into)
{
    GLuint texture = new_texture();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, 3, 3, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT,
                 NULL);
    new_framebuffer();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
    glClear(GL_DEPTH_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    use_texture();
    EQUAL(sample(0.5F, 0.5F), WHITE);
}

CASE(cube_maps)
{
    glBindTexture(GL_TEXTURE_CUBE_MAP, 9);
    for (GLenum face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_NEGATIVE_Z - face, 0, GL_RGB, 2, 2, 0, GL_RGB,
                     GL_UNSIGNED_BYTE, NULL);
    new_framebuffer();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_CUBE_MAP_NEGATIVE_X, 9,
                           0);
    clear_to(GREEN);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glGenerateMipmap(GL_TEXTURE_CUBE_MAP);
    use_fragment("uniform samplerCube sky;", "gl_FragColor = textureCube(sky, value.xyz)");
    EQUAL(sample(-1, 0), GREEN);
    EQUAL(sample(1, 0), BLACK);
}

// As particles that live on the GPU need.
CASE(a_vertex_shader_can_read_floats)
{
    new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_FLOAT,
                 (const GLfloat[]){-500, 500, -500, 500});
    use_program("attribute vec4 position; uniform sampler2D state; varying vec4 value;"
                "void main() { gl_Position = position; value = texture2D(state, vec2(0)); }",
                "varying lowp vec4 value; void main() { gl_FragColor = value / 500.0; }");
    EQUAL(sample(0, 0), GREEN);
}

// These are many batches long, and many replies.
CASE(large_transfers)
{
    enum {
        WIDTH = 1000,
        HEIGHT = 700,
        COUNT = WIDTH * HEIGHT
    };
    static uint32_t written[COUNT], read[COUNT + 1];
    for (uint32_t index = 0; index < COUNT; index++)
        written[index] = index * 2654435761U;
    GLuint texture = new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, written);
    draw_into(texture);
    read[COUNT] = 7;
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, read);
    CHECK(memcmp(read, written, sizeof written) == 0 && read[COUNT] == 7);
}

CASE(reading_leaves_the_padding_of_rows_alone)
{
    uint32_t pixels[4] = {1, 2, 3, 4};
    clear_to(RED);
    glPixelStorei(GL_PACK_ALIGNMENT, 8);
    glReadPixels(0, 0, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    CHECK(pixels[0] == RED && pixels[1] == 2 && pixels[2] == RED && pixels[3] == 4);
}

static bool is_all_clear(void)
{
    uint32_t pixels[SIDE * SIDE], any = 0;
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, memset(pixels, 1, sizeof pixels));
    for (size_t index = 0; index < SIDE * SIDE; index++)
        any |= pixels[index];
    return any == CLEAR;
}

// Each round leaves white behind for the next one's allocations to find.
CASE(new_memory_is_cleared)
{
    for (int round = 0; round < 4; round++) {
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, 0, 1, 1);
        glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        EQUAL(graphics->ResizeBuffers(glGetCurrentContextPPAPI(), SIDE, SIDE + 1 + round), PP_OK);
        CHECK(is_all_clear());
        GLuint texture = new_texture();
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        draw_into(texture);
        GLuint with_texture = (GLuint)integer(GL_FRAMEBUFFER_BINDING);
        CHECK(is_all_clear());
        GLuint with_renderbuffer = new_framebuffer();
        GLuint renderbuffer = attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8_OES, 0);
        CHECK(is_all_clear());
        glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 100, 100, SIDE, SIDE, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, with_texture);
        CHECK(is_all_clear());
        EQUAL(pixel(-1, SIDE), CLEAR);

        GLboolean mask[4];
        glGetBooleanv(GL_COLOR_WRITEMASK, mask);
        CHECK(glIsEnabled(GL_SCISSOR_TEST) && !mask[0]);
        glDisable(GL_SCISSOR_TEST);
        glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        const GLuint framebuffers[] = {with_texture, with_renderbuffer, 0};
        for (size_t index = 0; index < 3; index++) {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[index]);
            clear_to(WHITE);
        }
        glFinish();
        glDeleteFramebuffers(3, framebuffers);
        glDeleteTextures(1, &texture);
        glDeleteRenderbuffers(1, &renderbuffer);
        CHECK(!glIsFramebuffer(with_texture) && !glIsRenderbuffer(renderbuffer));
    }
}

CASE(copying_to_textures)
{
    use_texture();
    new_texture();
    clear_to(RED);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, -2, 0, 4, 1, 0);
    clear_to(BLUE);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 3, 0, 0, 0, 1, 1);
    EQUAL(sample(0.125F, 0), BLACK);
    EQUAL(sample(0.625F, 0), RED);
    EQUAL(sample(0.875F, 0), BLUE);
}

// Along the diagonal, some of each pixel's samples are covered.
static void draw_half(void)
{
    use_fragment("", "gl_FragColor = vec4(1)");
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, square);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static bool is_smoothed(void)
{
    uint32_t red = pixel(4, SIDE - 5) & 255;
    return pixel(0, 0) == WHITE && red > 32 && red < 224;
}

CASE(multisampling)
{
    draw_half();
    CHECK(!is_smoothed());

    GLuint framebuffer = new_framebuffer();
    GLuint renderbuffer = attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8_OES, 4);
    GLint samples, attached;
    glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES_ANGLE, &samples);
    glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &attached);
    CHECK(samples == 4 && attached == (GLint)renderbuffer && glIsFramebuffer(framebuffer));
    attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16, 4);
    glEnable(GL_DEPTH_TEST); // a new depth buffer is as far as can be
    draw_half();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER_ANGLE, 0);
    glBlitFramebufferEXT(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    CHECK(is_smoothed());

    for (int alpha = 0; alpha <= 8; alpha += 8) {
        NEW_CONTEXT(0, SIDE, PP_GRAPHICS3DATTRIB_SAMPLES, 4, PP_GRAPHICS3DATTRIB_ALPHA_SIZE, alpha);
        draw_half();
        CHECK(is_smoothed());
        CHECK(integer(GL_SAMPLES) == 4 && integer(GL_FRAMEBUFFER_BINDING) == 0);
        EQUAL(glGetError(), GL_NO_ERROR);
    }
}

CASE(draw_buffers)
{
    new_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8_OES, 0);
    GLuint second = attach_renderbuffer(GL_COLOR_ATTACHMENT1_EXT, GL_RGBA8_OES, 0);
    glDrawBuffersEXT(2, (const GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1_EXT});
    use_fragment("#extension GL_EXT_draw_buffers : require",
                 "gl_FragData[0] = vec4(1, 0, 0, 1); gl_FragData[1] = vec4(0, 0, 1, 1)");
    draw_square();
    EQUAL(pixel(0, 0), RED);
    new_framebuffer();
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, second);
    EQUAL(pixel(0, 0), BLUE);
}

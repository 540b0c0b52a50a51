// PPB_Graphics3D. The cases from `animation` on go on after they return, and test_gl.py steers
// them.
#include "module.h"

#include <pthread.h>

CASE(attributes)
{
    PP_Resource context = glGetCurrentContextPPAPI();
    int32_t list[] = {PP_GRAPHICS3DATTRIB_STENCIL_SIZE,  0, PP_GRAPHICS3DATTRIB_WIDTH, 0,
                      PP_GRAPHICS3DATTRIB_SWAP_BEHAVIOR, 0, PP_GRAPHICS3DATTRIB_NONE};
    CHECK(graphics->IsGraphics3D(context) && !graphics->IsGraphics3D(context + 1));
    EQUAL(graphics->ResizeBuffers(context, 40, 30), PP_OK);
    EQUAL(graphics->ResizeBuffers(context, -1, 30), PP_ERROR_BADARGUMENT);
    EQUAL(graphics->SetAttribs(context, list), PP_ERROR_BADARGUMENT);
    list[5] = PP_GRAPHICS3DATTRIB_BUFFER_DESTROYED;
    EQUAL(graphics->SetAttribs(context, list + 4), PP_OK);
    list[5] = 0;
    EQUAL(graphics->GetAttribs(context, list), PP_OK);
    CHECK(list[1] == 8 && list[3] == 40 && list[5] == PP_GRAPHICS3DATTRIB_BUFFER_DESTROYED);
    EQUAL(graphics->GetAttribMaxValue(instance, PP_GRAPHICS3DATTRIB_SAMPLES, list), PP_OK);
    EQUAL(list[0], 4);
    clear_to(RED);
    EQUAL(pixel(39, 29), RED);
    EQUAL(graphics->GetError(context), PP_OK);
    EQUAL(graphics->ResizeBuffers(context, 100000, 100000), PP_OK);
    EQUAL(graphics->GetError(context), PP_ERROR_NOMEMORY);

    glSetCurrentContextPPAPI(graphics->Create(instance, 0, NULL));
    CHECK(integer(GL_ALPHA_BITS) == 0 && integer(GL_DEPTH_BITS) == 0);
    EQUAL(pixel(0, 0), BLACK);
}

CASE(sharing)
{
    PP_Resource first = glGetCurrentContextPPAPI();
    GLuint program = use_fragment("", "gl_FragColor = vec4(0, 1, 0, 1)");
    GLuint buffer = new_buffer(GL_ARRAY_BUFFER, sizeof square, square);
    clear_to(RED);
    NEW_CONTEXT(0, SIDE);
    CHECK(!glIsBuffer(buffer) && !glIsProgram(program));
    PP_Resource second = NEW_CONTEXT(first, SIDE);
    glUseProgram(program);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);

    glSetCurrentContextPPAPI(first);
    EQUAL(pixel(0, 0), RED);
    glDeleteBuffers(1, &buffer);
    EQUAL(new_buffer(GL_ARRAY_BUFFER, 1, NULL), buffer); // the name is free, and the object lives
    core->ReleaseResource(first);
    EQUAL(glCreateProgram(), 0);
    glSetCurrentContextPPAPI(second);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    EQUAL(pixel(0, 0), GREEN);
}

// Mesa would share them, and those of the renderer's that hold a multisampled surface's average.
CASE(framebuffers_are_not_shared)
{
    PP_Resource first = NEW_CONTEXT(0, SIDE, PP_GRAPHICS3DATTRIB_SAMPLES, 4);
    GLuint framebuffer = new_framebuffer(), texture = new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){BLUE});
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

    PP_Resource second = NEW_CONTEXT(first, 1, PP_GRAPHICS3DATTRIB_SAMPLES, 4);
    CHECK(!glIsFramebuffer(framebuffer));
    glBindFramebuffer(GL_READ_FRAMEBUFFER_ANGLE, 77);
    CHECK(integer(GL_READ_FRAMEBUFFER_BINDING_ANGLE) == 77 && integer(GL_FRAMEBUFFER_BINDING) == 0);
    EQUAL(new_framebuffer(), framebuffer);
    EQUAL(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);

    glSetCurrentContextPPAPI(first);
    core->ReleaseResource(second);
    EQUAL(pixel(0, 0), BLUE);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    clear_to(RED);
    EQUAL(pixel(SIDE - 1, SIDE - 1), RED);
}

static void *paint_and_swap(void *colour)
{
    PP_Resource context = NEW_CONTEXT(0, SIDE);
    for (int frame = 0; frame < 50; frame++) {
        clear_to(*(uint32_t *)colour);
        EQUAL(graphics->SwapBuffers(context, (struct PP_CompletionCallback){0}), PP_OK);
        EQUAL(pixel(0, 0), *(uint32_t *)colour);
    }
    core->ReleaseResource(context);
    return NULL;
}

CASE(threads)
{
    static uint32_t colours[] = {RED, GREEN, BLUE};
    pthread_t workers[3];
    for (size_t index = 0; index < 3; index++)
        EQUAL(pthread_create(&workers[index], NULL, paint_and_swap, &colours[index]), 0);
    for (size_t index = 0; index < 3; index++)
        pthread_join(workers[index], NULL);
}

static void swap(void (*next)(void *, int32_t))
{
    struct PP_CompletionCallback callback = {.func = next};
    EQUAL(graphics->SwapBuffers(glGetCurrentContextPPAPI(), callback), PP_OK_COMPLETIONPENDING);
}

// The top left quarter is red, green and blue in turn. From frame 3 on, the surface is wider.
static void animate(void *unused, int32_t result)
{
    static int frame;
    (void)unused;
    if (result == PP_ERROR_CONTEXT_LOST) {
        post("the swap failed");
        return;
    }
    EQUAL(result, PP_OK);
    if (frame == 2)
        graphics->ResizeBuffers(glGetCurrentContextPPAPI(), 2 * SIDE, SIDE);
    glDisable(GL_SCISSOR_TEST);
    clear_to(WHITE);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, SIDE / 2, SIDE / 2, INT32_MAX);
    clear_to((const uint32_t[]){RED, GREEN, BLUE}[frame++ % 3]);
    swap(animate);
}

static void recover(void)
{
    PP_Resource lost = glGetCurrentContextPPAPI();
    EQUAL(graphics->GetError(lost), PP_ERROR_CONTEXT_LOST);
    EQUAL(glCreateProgram(), 0);
    PP_Resource context = NEW_CONTEXT(0, SIDE);
    clear_to(GREEN);
    EQUAL(pixel(0, 0), GREEN);
    core->ReleaseResource(context);
    glSetCurrentContextPPAPI(lost);
    post("recovered");
}

CASE(animation)
{
    on_context_lost = recover;
    show(glGetCurrentContextPPAPI());
    animate(NULL, PP_OK);
}

CASE(idle)
{
    on_context_lost = recover;
}

CASE(asking_until_lost)
{
    on_context_lost = recover;
    post("asking");
    while (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        continue;
}

// It takes the renderer hours, and the module no time.
CASE(endless_draw)
{
    use_fragment("", "gl_FragColor = vec4(1)");
    glDrawArraysInstancedANGLE(GL_TRIANGLES, 0, INT32_MAX, 1000);
    glFinish();
}

// For a run with --memory 200M.
CASE(textures_until_full)
{
    GLuint textures[64];
    GLsizei count = 0;
    while (count < 64 && glGetError() == GL_NO_ERROR) {
        textures[count++] = new_texture();
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2048, 2048, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    }
    CHECK(count > 3 && count < 200 / 16);
    glDeleteTextures(count, textures);
    new_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2048, 2048, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    EQUAL(graphics->GetError(glGetCurrentContextPPAPI()), PP_OK);
}

CASE(bad_pointer)
{
    glBufferData(GL_ARRAY_BUFFER, 4, (void *)16, GL_STATIC_DRAW);
}

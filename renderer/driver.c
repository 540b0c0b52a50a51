#include "renderer/driver.h"

#include "protocol/renderer.h"
#include "renderer/state.h"

#include <EGL/eglext.h>

EGLDisplay driver;

// Mesa takes its options from the environment, and the renderer's is otherwise empty.
static const char *const options[][2] = {
    {"MESA_SHADER_CACHE_DISABLE", "true"}, // or it would open files
    {"MESA_DEBUG", "silent"},
    {"mesa_glthread", "false"},
    {"glsl_zero_init", "true"}, // no variable shows what was in a register
    // Chrome allowed an #extension after other code, and the preamble in language.c needs that.
    {"allow_glsl_extension_directive_midshader", "true"},
};

// `wanted` is pairs of an attribute and a value.
static bool is_exactly(EGLConfig configuration, const EGLint *wanted)
{
    for (; *wanted != EGL_NONE; wanted += 2) {
        EGLint value;
        if (!eglGetConfigAttrib(driver, configuration, wanted[0], &value) || value != wanted[1])
            return false;
    }
    return true;
}

// EGL would choose by "at least", and prefer the deepest colours.
EGLConfig driver_choose_configuration(GLbitfield buffers)
{
    bool has_depth = buffers & GL_SURFACE_DEPTH_AND_STENCIL;
    // clang-format off
    const EGLint needed[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
        EGL_NONE};
    const EGLint sizes[] = {
        EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8,
        EGL_ALPHA_SIZE, buffers & GL_SURFACE_ALPHA ? 8 : 0,
        EGL_DEPTH_SIZE, has_depth ? 24 : 0,
        EGL_STENCIL_SIZE, has_depth ? 8 : 0,
        EGL_SAMPLES, buffers & GL_SURFACE_MULTISAMPLED ? GL_SURFACE_SAMPLES : 0,
        EGL_NONE};
    // clang-format on
    EGLConfig candidates[512];
    EGLint count = 0;
    eglChooseConfig(driver, needed, candidates, COUNT_OF(candidates), &count);
    for (EGLint index = 0; index < count; index++)
        if (is_exactly(candidates[index], sizes))
            return candidates[index];
    return NULL;
}

EGLContext driver_create_context(EGLConfig configuration, EGLContext sharer)
{
    return eglCreateContext(driver, configuration, sharer,
                            (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
}

// Mesa loads some libraries and starts its threads only for its first context.
static bool try_a_context(struct error *error)
{
    EGLContext context = driver_create_context(driver_choose_configuration(0), EGL_NO_CONTEXT);
    if (!context || !eglMakeCurrent(driver, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return FAIL(error, "the driver has no OpenGL ES 3 (EGL error 0x%x)", eglGetError());
    static const char *const needed[] = {"GL_EXT_read_format_bgra",
                                         "GL_ANGLE_pack_reverse_row_order"};
    for (size_t index = 0; index < COUNT_OF(needed); index++)
        if (!driver_has(needed[index]))
            return FAIL(error, "the driver lacks %s", needed[index]);
    eglMakeCurrent(driver, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(driver, context);
    return true;
}

bool driver_start(bool avoids_gpu, struct error *error)
{
    for (size_t index = 0; index < COUNT_OF(options); index++)
        setenv(options[index][0], options[index][1], true);
    if (avoids_gpu)
        setenv("LIBGL_ALWAYS_SOFTWARE", "true", true);
    driver = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!driver || !eglInitialize(driver, NULL, NULL))
        return FAIL(error, "EGL found no driver; install " RENDERER_LIBRARIES);
    return try_a_context(error);
}

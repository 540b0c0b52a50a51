// The scene, straight on the driver. A frame ends when it has been drawn, as a module's does.
#include "benchmarks/draws/scene.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <stdio.h>

int main(void)
{
    // clang-format off
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_NONE};
    // clang-format on
    const EGLint size[] = {EGL_WIDTH, SCENE_WIDTH, EGL_HEIGHT, SCENE_HEIGHT, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig configuration = NULL;
    eglInitialize(display, NULL, NULL);
    eglChooseConfig(display, wanted, &configuration, 1, &(EGLint){0});
    EGLSurface surface = eglCreatePbufferSurface(display, configuration, size);
    EGLContext context = eglCreateContext(display, configuration, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, surface, surface, context)) {
        fprintf(stderr, "cannot make a context: EGL error 0x%x\n", eglGetError());
        return 1;
    }
    scene_prepare();
    while (scene_draw())
        glFinish();
    return 0;
}

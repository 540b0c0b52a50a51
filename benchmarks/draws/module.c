// The scene as a Pepper module. Its context is not bound, so nothing paces it or reads it back.
#include "benchmarks/draws/scene.h"

#include <ppapi/c/pp_errors.h>
#include <ppapi/c/ppb_graphics_3d.h>
#include <ppapi/c/ppp.h>
#include <ppapi/c/ppp_instance.h>
#include <ppapi/gles2/gl2ext_ppapi.h>
#include <stdlib.h>
#include <string.h>

static const PPB_Graphics3D *graphics;

static void draw(void *unused, int32_t result)
{
    (void)unused;
    if (result != PP_OK)
        abort();
    if (scene_draw())
        graphics->SwapBuffers(glGetCurrentContextPPAPI(),
                              (struct PP_CompletionCallback){.func = draw});
}

static PP_Bool did_create(PP_Instance instance, uint32_t count, const char *names[],
                          const char *values[])
{
    (void)count, (void)names, (void)values;
    const int32_t attributes[] = {
        PP_GRAPHICS3DATTRIB_WIDTH,      SCENE_WIDTH, PP_GRAPHICS3DATTRIB_HEIGHT, SCENE_HEIGHT,
        PP_GRAPHICS3DATTRIB_ALPHA_SIZE, 8,           PP_GRAPHICS3DATTRIB_NONE};
    PP_Resource context = graphics->Create(instance, 0, attributes);
    if (!context)
        return PP_FALSE;
    glSetCurrentContextPPAPI(context);
    scene_prepare();
    draw(NULL, PP_OK);
    return PP_TRUE;
}

int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface get_interface)
{
    (void)module;
    graphics = get_interface(PPB_GRAPHICS_3D_INTERFACE);
    return glInitializePPAPI(get_interface) ? PP_OK : PP_ERROR_FAILED;
}

void PPP_ShutdownModule(void)
{
}

const void *PPP_GetInterface(const char *name)
{
    static const PPP_Instance instance = {.DidCreate = did_create};
    return strcmp(name, PPP_INSTANCE_INTERFACE) == 0 ? &instance : NULL;
}

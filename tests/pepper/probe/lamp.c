// A 3D module that is blue, but for a lamp in its top left quarter: red, or green while a key is
// down. Its surface has a fixed size, so whatever shows it must stretch it to the view.
#include <GLES2/gl2.h>
#include <ppapi/c/ppb_graphics_3d.h>
#include <ppapi/c/ppb_input_event.h>
#include <ppapi/c/ppb_instance.h>
#include <ppapi/c/ppp.h>
#include <ppapi/gles2/gl2ext_ppapi.h>
#include <stdbool.h>
#include <string.h>

#define SIDE 16

static PPB_GetInterface browser;
static bool is_key_down;

static void draw(void *unused, int32_t result)
{
    (void)unused, (void)result;
    glDisable(GL_SCISSOR_TEST);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, SIDE / 2, SIDE / 2, SIDE / 2);
    glClearColor(is_key_down ? 0 : 1, is_key_down ? 1 : 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    const PPB_Graphics3D *graphics = browser(PPB_GRAPHICS_3D_INTERFACE);
    graphics->SwapBuffers(glGetCurrentContextPPAPI(), PP_MakeCompletionCallback(draw, NULL));
}

static PP_Bool start(PP_Instance instance, uint32_t count, const char **names, const char **values)
{
    (void)count, (void)names, (void)values;
    const PPB_Graphics3D *graphics = browser(PPB_GRAPHICS_3D_INTERFACE);
    const PPB_Instance *instances = browser(PPB_INSTANCE_INTERFACE);
    const PPB_InputEvent *events = browser(PPB_INPUT_EVENT_INTERFACE);
    const int32_t size[] = {PP_GRAPHICS3DATTRIB_WIDTH, SIDE, PP_GRAPHICS3DATTRIB_HEIGHT, SIDE,
                            PP_GRAPHICS3DATTRIB_NONE};
    PP_Resource context = graphics->Create(instance, 0, size);
    if (!context || !instances->BindGraphics(instance, context))
        return PP_FALSE;
    glSetCurrentContextPPAPI(context);
    events->RequestInputEvents(instance, PP_INPUTEVENT_CLASS_KEYBOARD);
    draw(NULL, PP_OK);
    return PP_TRUE;
}

static PP_Bool take_key(PP_Instance instance, PP_Resource event)
{
    (void)instance;
    const PPB_InputEvent *events = browser(PPB_INPUT_EVENT_INTERFACE);
    is_key_down = events->GetType(event) != PP_INPUTEVENT_TYPE_KEYUP;
    return PP_TRUE;
}

int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface get_interface)
{
    (void)module;
    browser = get_interface;
    return glInitializePPAPI(browser) ? PP_OK : PP_ERROR_FAILED;
}

void PPP_ShutdownModule(void)
{
}

const void *PPP_GetInterface(const char *name)
{
    static const PPP_Instance instance = {.DidCreate = start};
    static const PPP_InputEvent input = {take_key};
    if (strcmp(name, PPP_INPUT_EVENT_INTERFACE) == 0)
        return &input;
    return strcmp(name, PPP_INSTANCE_INTERFACE) == 0 ? &instance : NULL;
}

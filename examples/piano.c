// A Pepper module that draws, sounds and takes keys. The keys from A to K play an octave.
//
//     pnacl-cc -O2 piano.c -lppapi -o piano.pexe
//     pnacl-run --window piano.pexe
#include <math.h>
#include <ppapi/c/pp_errors.h>
#include <ppapi/c/ppb_audio.h>
#include <ppapi/c/ppb_audio_config.h>
#include <ppapi/c/ppb_core.h>
#include <ppapi/c/ppb_graphics_2d.h>
#include <ppapi/c/ppb_image_data.h>
#include <ppapi/c/ppb_input_event.h>
#include <ppapi/c/ppb_instance.h>
#include <ppapi/c/ppb_view.h>
#include <ppapi/c/ppp.h>
#include <ppapi/c/ppp_input_event.h>
#include <ppapi/c/ppp_instance.h>
#include <stdbool.h>
#include <string.h>

#define KEY_COUNT 8
#define RATE PP_AUDIOSAMPLERATE_44100
#define HISTORY 120 // frames in which a note rises to the top

static const char letters[KEY_COUNT] = {'A', 'S', 'D', 'F', 'G', 'H', 'J', 'K'};
static const float pitches[KEY_COUNT] = {261.63F, 293.66F, 329.63F, 349.23F,
                                         392.00F, 440.00F, 493.88F, 523.25F};
static const uint32_t colours[KEY_COUNT] = {0xef476f, 0xf78c6b, 0xffd166, 0x83d483,
                                            0x06d6a0, 0x22b8cf, 0x4c8dff, 0xb07cff};

static const PPB_Core *core;
static const PPB_Instance *instances;
static const PPB_View *views;
static const PPB_Graphics2D *graphics;
static const PPB_ImageData *images;
static const PPB_InputEvent *events;
static const PPB_KeyboardInputEvent *keyboard;
static const PPB_Audio *audio;
static const PPB_AudioConfig *audio_configs;

static PP_Instance instance;
static PP_Resource canvas;
static struct PP_Size size;
static bool is_animating;
static _Atomic unsigned held;     // a bit for each key; the thread that plays reads it too
static unsigned history[HISTORY]; // of `held`, the newest first

// This runs on a thread of its own, whenever more sound is due.
static void play(void *buffer, uint32_t byte_count, PP_TimeDelta latency, void *unused)
{
    static float phases[KEY_COUNT], volumes[KEY_COUNT];
    (void)latency, (void)unused;
    int16_t(*pairs)[2] = buffer;
    unsigned keys = held;
    for (uint32_t index = 0; index < byte_count / sizeof *pairs; index++) {
        float sum = 0;
        for (int key = 0; key < KEY_COUNT; key++) {
            bool is_down = keys & 1U << key;
            if (!is_down && volumes[key] < 0.0001F)
                continue;
            volumes[key] += ((is_down ? 1.0F : 0.0F) - volumes[key]) / 400; // so it does not click
            phases[key] = fmodf(phases[key] + pitches[key] / RATE, 1);
            sum += volumes[key] * sinf(2 * (float)M_PI * phases[key]);
        }
        pairs[index][0] = pairs[index][1] = (int16_t)(sum * INT16_MAX / KEY_COUNT);
    }
}

// The keys are at the bottom, and the notes that they played rise above them.
static uint32_t colour_at(int x, int y)
{
    int key = x * KEY_COUNT / size.width;
    int percent_across = x * KEY_COUNT * 100 / size.width % 100;
    int keys_top = size.height * 3 / 4;
    if (y >= keys_top && percent_across > 2 && percent_across < 97)
        return held & 1U << key ? colours[key] : 0xf1f3f5;
    if (y < keys_top && percent_across > 15 && percent_across < 85)
        return history[(keys_top - 1 - y) * HISTORY / keys_top] & 1U << key ? colours[key]
                                                                            : 0x1f2433;
    return 0x151824;
}

// Each frame asks for the next, so the display sets the pace.
static void paint(void *unused, int32_t result)
{
    (void)unused, (void)result;
    memmove(history + 1, history, sizeof history - sizeof *history);
    history[0] = held;
    PP_Resource image = images->Create(instance, PP_IMAGEDATAFORMAT_BGRA_PREMUL, &size, PP_FALSE);
    struct PP_ImageDataDesc layout;
    is_animating = images->Describe(image, &layout);
    if (!is_animating)
        return;
    char *pixels = images->Map(image);
    for (int y = 0; y < size.height; y++, pixels += layout.stride)
        for (int x = 0; x < size.width; x++)
            ((uint32_t *)pixels)[x] = 0xff000000 | colour_at(x, y);
    graphics->ReplaceContents(canvas, image);
    core->ReleaseResource(image);
    graphics->Flush(canvas, PP_MakeCompletionCallback(paint, NULL));
}

static PP_Bool did_create(PP_Instance id, uint32_t count, const char *names[], const char *values[])
{
    (void)count, (void)names, (void)values;
    instance = id;
    events->RequestFilteringInputEvents(instance, PP_INPUTEVENT_CLASS_KEYBOARD);
    uint32_t pair_count = audio_configs->RecommendSampleFrameCount(instance, RATE, 512);
    PP_Resource config = audio_configs->CreateStereo16Bit(instance, RATE, pair_count);
    return audio->StartPlayback(audio->Create(instance, config, play, NULL));
}

static void did_change_view(PP_Instance id, PP_Resource view)
{
    struct PP_Rect rect;
    views->GetRect(view, &rect);
    size = rect.size;
    core->ReleaseResource(canvas);
    canvas = graphics->Create(id, &size, PP_TRUE);
    instances->BindGraphics(id, canvas);
    if (!is_animating)
        paint(NULL, PP_OK);
}

// A key that is let go elsewhere would sound for ever.
static void did_change_focus(PP_Instance id, PP_Bool has_focus)
{
    (void)id, (void)has_focus;
    held = 0;
}

static PP_Bool handle_input(PP_Instance id, PP_Resource event)
{
    (void)id;
    uint32_t key_code = keyboard->GetKeyCode(event); // a letter's is that of its capital
    const char *letter = memchr(letters, (int)key_code, KEY_COUNT);
    if (!letter)
        return PP_FALSE;
    if (events->GetType(event) == PP_INPUTEVENT_TYPE_KEYUP)
        held &= ~(1U << (letter - letters));
    else
        held |= 1U << (letter - letters);
    return PP_TRUE;
}

int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface get_interface)
{
    (void)module;
    core = get_interface(PPB_CORE_INTERFACE);
    instances = get_interface(PPB_INSTANCE_INTERFACE);
    views = get_interface(PPB_VIEW_INTERFACE);
    graphics = get_interface(PPB_GRAPHICS_2D_INTERFACE);
    images = get_interface(PPB_IMAGEDATA_INTERFACE);
    events = get_interface(PPB_INPUT_EVENT_INTERFACE);
    keyboard = get_interface(PPB_KEYBOARD_INPUT_EVENT_INTERFACE);
    audio = get_interface(PPB_AUDIO_INTERFACE);
    audio_configs = get_interface(PPB_AUDIO_CONFIG_INTERFACE);
    return PP_OK;
}

void PPP_ShutdownModule(void)
{
}

const void *PPP_GetInterface(const char *name)
{
    static const PPP_Instance instance_functions = {.DidCreate = did_create,
                                                    .DidChangeView = did_change_view,
                                                    .DidChangeFocus = did_change_focus};
    static const PPP_InputEvent input_functions = {handle_input};
    if (strcmp(name, PPP_INSTANCE_INTERFACE) == 0)
        return &instance_functions;
    return strcmp(name, PPP_INPUT_EVENT_INTERFACE) == 0 ? &input_functions : NULL;
}

// A module for the tests of pictures, sound, input and time. Each message to it is a command, such
// as "play 440", and it posts a line of text for each thing that happens to it.
#include <math.h>
#include <ppapi/c/ppb_audio.h>
#include <ppapi/c/ppb_graphics_2d.h>
#include <ppapi/c/ppb_input_event.h>
#include <ppapi/c/ppb_messaging.h>
#include <ppapi/c/ppp.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static PPB_GetInterface get_interface;
#define CORE ((const PPB_Core *)get_interface(PPB_CORE_INTERFACE))
#define VARS ((const PPB_Var *)get_interface(PPB_VAR_INTERFACE))
#define VIEWS ((const PPB_View *)get_interface(PPB_VIEW_INTERFACE))
#define IMAGES ((const PPB_ImageData *)get_interface(PPB_IMAGEDATA_INTERFACE))
#define GRAPHICS ((const PPB_Graphics2D *)get_interface(PPB_GRAPHICS_2D_INTERFACE))
#define EVENTS ((const PPB_InputEvent *)get_interface(PPB_INPUT_EVENT_INTERFACE))
#define MOUSE ((const PPB_MouseInputEvent *)get_interface(PPB_MOUSE_INPUT_EVENT_INTERFACE))
#define WHEEL ((const PPB_WheelInputEvent *)get_interface(PPB_WHEEL_INPUT_EVENT_INTERFACE))
#define KEYS ((const PPB_KeyboardInputEvent *)get_interface(PPB_KEYBOARD_INPUT_EVENT_INTERFACE))
#define TOUCH ((const PPB_TouchInputEvent *)get_interface(PPB_TOUCH_INPUT_EVENT_INTERFACE))
#define IME ((const PPB_IMEInputEvent *)get_interface(PPB_IME_INPUT_EVENT_INTERFACE))
#define LOCK ((const PPB_MouseLock *)get_interface(PPB_MOUSELOCK_INTERFACE))
#define AUDIO ((const PPB_Audio *)get_interface(PPB_AUDIO_INTERFACE))
#define CONFIGS ((const PPB_AudioConfig *)get_interface(PPB_AUDIO_CONFIG_INTERFACE))

static PP_Instance instance;
static PP_Resource canvas, audio;
static int frames;
static double start_time;
static int numbers[4]; // that follow the command

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct PP_Var message = VARS->VarFromUtf8(line, (uint32_t)strlen(line));
    ((const PPB_Messaging *)get_interface(PPB_MESSAGING_INTERFACE))->PostMessage(instance, message);
    VARS->Release(message);
}

static const char *text_of(struct PP_Var var)
{
    return VARS->VarToUtf8(var, &(uint32_t){0});
}

static double milliseconds(void)
{
    return (CORE->GetTimeTicks() - start_time) * 1000;
}

// Input

static void say_touches(const char *type, PP_Resource event)
{
    struct PP_TouchPoint point = TOUCH->GetTouchByIndex(event, PP_TOUCHLIST_TYPE_CHANGEDTOUCHES, 0);
    say("%s %u at %g,%g down %u target %u", type, point.id, point.position.x, point.position.y,
        TOUCH->GetTouchCount(event, PP_TOUCHLIST_TYPE_TOUCHES),
        TOUCH->GetTouchCount(event, PP_TOUCHLIST_TYPE_TARGETTOUCHES));
}

static PP_Bool handle_input(PP_Instance id, PP_Resource event)
{
    static const char *const types[] = {
        "mousedown", "mouseup",    "mousemove", "mouseenter",  "mouseleave", "wheel", "rawkeydown",
        "keydown",   "keyup",      "char",      "contextmenu", "ime",        "ime",   "ime",
        "ime",       "touchstart", "touchmove", "touchend",    "touchcancel"};
    const char *type = types[EVENTS->GetType(event)];
    uint32_t modifiers = EVENTS->GetModifiers(event);
    struct PP_Point at = MOUSE->GetPosition(event), by = MOUSE->GetMovement(event);
    struct PP_FloatPoint delta = WHEEL->GetDelta(event), ticks = WHEEL->GetTicks(event);
    if (MOUSE->IsMouseInputEvent(event))
        say("%s at %d,%d by %d,%d button %d clicks %d mod %x", type, at.x, at.y, by.x, by.y,
            MOUSE->GetButton(event), MOUSE->GetClickCount(event), modifiers);
    else if (WHEEL->IsWheelInputEvent(event))
        say("wheel %g,%g ticks %g,%g", delta.x, delta.y, ticks.x, ticks.y);
    else if (KEYS->IsKeyboardInputEvent(event))
        say("%s %u %s%s mod %x", type, KEYS->GetKeyCode(event), text_of(KEYS->GetCode(event)),
            text_of(KEYS->GetCharacterText(event)), modifiers);
    else if (IME->IsIMEInputEvent(event))
        say("ime %s %u %u", text_of(IME->GetText(event)), IME->GetSegmentNumber(event),
            IME->GetSegmentOffset(event, 1));
    else
        say_touches(type, event);
    return PP_FromBool(id == instance);
}

static void request(void)
{
    EVENTS->ClearInputEventRequest(instance, UINT32_MAX);
    say("request %d", EVENTS->RequestFilteringInputEvents(instance, (uint32_t)numbers[0]));
}

static void create(void)
{
    struct PP_Point at = {1, 2}, by = {3, 4};
    struct PP_FloatPoint delta = {5, 6}, ticks = {7, 8};
    struct PP_Var text = VARS->VarFromUtf8("hi", 2);
    PP_Resource touch = TOUCH->Create(instance, PP_INPUTEVENT_TYPE_TOUCHMOVE, 0, 0);
    TOUCH->AddTouchPoint(touch, PP_TOUCHLIST_TYPE_CHANGEDTOUCHES,
                         &(struct PP_TouchPoint){.id = 9, .position = delta});
    handle_input(instance,
                 MOUSE->Create(instance, PP_INPUTEVENT_TYPE_MOUSEUP, 0, 1, 2, &at, 3, &by));
    handle_input(instance, WHEEL->Create(instance, 0, 0, &delta, &ticks, PP_FALSE));
    handle_input(instance,
                 KEYS->Create(instance, PP_INPUTEVENT_TYPE_RAWKEYDOWN, 0, 2, 65, text, text));
    handle_input(instance, touch);
    handle_input(instance, IME->Create(instance, PP_INPUTEVENT_TYPE_IME_TEXT, 0, text, 1,
                                       (uint32_t[]){0, 2}, 0, 0, 0));
    say("wrong type %d", TOUCH->Create(instance, PP_INPUTEVENT_TYPE_WHEEL, 0, 0));
}

static void sample_gamepads(void)
{
    struct PP_GamepadsSampleData pads;
    ((const PPB_Gamepad *)get_interface(PPB_GAMEPAD_INTERFACE))->Sample(instance, &pads);
    const struct PP_GamepadSampleData *pad = &pads.items[numbers[0]];
    say("gamepads %u connected %d axes %u %g buttons %u %g", pads.length, pad->connected,
        pad->axes_length, pad->axes[1], pad->buttons_length, pad->buttons[2]);
}

static void say_result(void *what, int32_t result)
{
    say("%s %d", (const char *)what, result);
}

static void lock(void)
{
    LOCK->LockMouse(instance, PP_MakeCompletionCallback(say_result, "locked"));
}

static void unlock(void)
{
    LOCK->UnlockMouse(instance);
}

static void lose_lock(PP_Instance id)
{
    say_result("lock lost", id != instance);
}

static void fullscreen(void)
{
    const PPB_Fullscreen *screen = get_interface(PPB_FULLSCREEN_INTERFACE);
    say("fullscreen %d", screen->SetFullscreen(instance, PP_FromBool(numbers[0])));
}

// The second number is the side of an image, if it is not zero.
static void cursor(void)
{
    const PPB_MouseCursor *cursors = get_interface(PPB_MOUSECURSOR_INTERFACE);
    struct PP_Size size = {numbers[1], numbers[1]};
    PP_Resource image = IMAGES->Create(instance, PP_IMAGEDATAFORMAT_BGRA_PREMUL, &size, PP_TRUE);
    say("cursor %d", cursors->SetCursor(instance, numbers[0], image, &(struct PP_Point){1, 2}));
}

static void block(void)
{
    cursor(); // tells the player that the wait begins
    sleep(1000);
}

// Pictures. Each frame is 4 by 2 pixels of one colour: red, with the frame's number as its blue.

static void show(struct PP_CompletionCallback callback)
{
    PP_Resource image = IMAGES->Create(instance, 0, &(struct PP_Size){4, 2}, PP_FALSE);
    uint32_t *pixels = IMAGES->Map(image);
    frames++;
    for (int index = 0; index < 8; index++)
        pixels[index] = 0xffff0000 | (uint8_t)frames;
    GRAPHICS->ReplaceContents(canvas, image);
    CORE->ReleaseResource(image);
    GRAPHICS->Flush(canvas, callback);
}

static int last_frame;

static void paint(void *unused, int32_t result)
{
    if (frames < last_frame && result == PP_OK)
        show(PP_MakeCompletionCallback(paint, unused));
    else
        say("painted %d in %.1f", frames, milliseconds());
}

static void bind(void)
{
    canvas = GRAPHICS->Create(instance, &(struct PP_Size){4, 2}, PP_TRUE);
    GRAPHICS->SetScale(canvas, numbers[1] ? (float)numbers[1] : 1);
    ((const PPB_Instance *)get_interface(PPB_INSTANCE_INTERFACE))->BindGraphics(instance, canvas);
    last_frame = numbers[0];
}

static void animate(void)
{
    bind();
    paint(NULL, PP_OK);
}

static void *paint_and_wait(void *unused)
{
    while (frames < last_frame)
        show(PP_BlockUntilComplete());
    paint(unused, PP_OK);
    return unused;
}

static void start_thread(void *(*body)(void *), intptr_t number)
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, (void *)number);
}

static void animate_on_thread(void)
{
    bind();
    start_thread(paint_and_wait, 0);
}

// Sound

struct tone {
    double step, phase;
};

static void fill(void *buffer, uint32_t size, PP_TimeDelta latency, void *data)
{
    static _Thread_local int16_t sample; // this needs a thread of the C library's
    struct tone *tone = data;
    int16_t *samples = buffer;
    if (!(latency > 0 && latency < 1))
        abort();
    for (uint32_t index = 0; index < size / 2; index += 2) {
        sample = (int16_t)(8000 * sin(tone->phase));
        samples[index] = sample;
        samples[index + 1] = (int16_t)-sample;
        tone->phase += tone->step;
    }
}

static void fill_1_0(void *buffer, uint32_t size, void *data)
{
    fill(buffer, size, 0.5, data);
}

// The numbers are the pitch, the rate, the buffer's size, and whether to use version 1.0.
static void play(void)
{
    struct tone *tone = calloc(1, sizeof *tone);
    tone->step = 2 * M_PI * numbers[0] / numbers[1];
    PP_Resource config = CONFIGS->CreateStereo16Bit(instance, numbers[1], (uint32_t)numbers[2]);
    const PPB_Audio *old = get_interface("PPB_Audio;1.0");
    audio = numbers[3] ? old->Create(instance, config, (void *)fill_1_0, tone)
                       : AUDIO->Create(instance, config, fill, tone);
    say("playing %d", AUDIO->StartPlayback(audio));
}

static void stop(void)
{
    say("stopped %d", AUDIO->StopPlayback(audio));
}

static void release(void)
{
    CORE->ReleaseResource(audio);
}

// Time

static void clocks(void)
{
    struct timespec calendar, monotonic;
    unsigned chance = 0;
    clock_gettime(CLOCK_REALTIME, &calendar);
    clock_gettime(CLOCK_MONOTONIC, &monotonic);
    getrandom(&chance, sizeof chance, 0);
    say("frame %d at %.1f: %.0f %lld %lld %ld %u", frames, milliseconds(), CORE->GetTime(),
        (long long)calendar.tv_sec, (long long)monotonic.tv_sec, (long)clock() / 1000, chance);
}

static void *sleep_thrice(void *period)
{
    for (int turn = 0; turn < 3; turn++) {
        usleep((unsigned)(intptr_t)period * 1000);
        say("slept %d at %.0f", (int)(intptr_t)period, milliseconds());
    }
    return NULL;
}

static void sleeper(void)
{
    start_thread(sleep_thrice, numbers[0]);
}

static void ring(void *unused, int32_t result)
{
    (void)unused, (void)result;
    say("rang at %.0f", milliseconds());
}

static void timer(void)
{
    CORE->CallOnMainThread(numbers[0], PP_MakeCompletionCallback(ring, NULL), 0);
}

static void spin(void)
{
    while (milliseconds() < numbers[0])
        continue;
    ring(NULL, 0);
}

// It keeps the main loop busy for as long as there is anything to paint.
static void poll_again(void *unused, int32_t result)
{
    if (frames < last_frame)
        CORE->CallOnMainThread(0, PP_MakeCompletionCallback(poll_again, unused), result);
}

static void poll_loop(void)
{
    poll_again(NULL, 0);
}

// The module

static void handle_message(PP_Instance id, struct PP_Var message)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {"request", request},
        {"create", create},
        {"gamepad", sample_gamepads},
        {"lock", lock},
        {"unlock", unlock},
        {"fullscreen", fullscreen},
        {"cursor", cursor},
        {"block", block},
        {"animate", animate},
        {"animate_on_thread", animate_on_thread},
        {"play", play},
        {"stop", stop},
        {"release", release},
        {"clocks", clocks},
        {"sleeper", sleeper},
        {"timer", timer},
        {"spin", spin},
        {"poll", poll_loop},
    };
    char *rest = strdup(text_of(message));
    const char *name = strsep(&rest, " ");
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        numbers[index] = rest ? (int)strtol(rest, &rest, 0) : 0;
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++)
        if (id == instance && strcmp(commands[index].name, name) == 0)
            commands[index].run();
    free((char *)name);
}

static PP_Bool did_create(PP_Instance id, uint32_t count, const char *names[], const char *values[])
{
    (void)count, (void)names, (void)values;
    instance = id;
    start_time = CORE->GetTimeTicks();
    return PP_FromBool(EVENTS->RequestInputEvents(instance, 0xf) == PP_OK);
}

static void did_change_view(PP_Instance id, PP_Resource view)
{
    struct PP_Rect rect;
    if (id == instance && VIEWS->GetRect(view, &rect))
        say("view %dx%d scale %g fullscreen %d", rect.size.width, rect.size.height,
            VIEWS->GetDeviceScale(view), VIEWS->IsFullscreen(view));
}

static void did_change_focus(PP_Instance id, PP_Bool has_focus)
{
    say_result("focus", id == instance && has_focus);
}

int32_t PPP_InitializeModule(PP_Module module, PPB_GetInterface getter)
{
    get_interface = getter;
    return module ? PP_OK : PP_ERROR_FAILED;
}

void PPP_ShutdownModule(void)
{
}

const void *PPP_GetInterface(const char *name)
{
    static const PPP_Instance instances = {did_create, NULL, did_change_view, did_change_focus,
                                           NULL};
    static const PPP_Messaging messages = {handle_message};
    static const PPP_InputEvent input = {handle_input};
    static const PPP_MouseLock locks = {lose_lock};
    if (strcmp(name, PPP_INSTANCE_INTERFACE) == 0)
        return &instances;
    if (strcmp(name, PPP_MESSAGING_INTERFACE) == 0)
        return &messages;
    if (strcmp(name, PPP_MOUSELOCK_INTERFACE) == 0)
        return &locks;
    return strcmp(name, PPP_INPUT_EVENT_INTERFACE) == 0 ? &input : NULL;
}

// The window is an ordinary player of libpnacl's. Of the module it sees only pixels, samples and
// requests. SDL wants all its work done on the main thread, so the callbacks leave what they get in
// a mailbox, where the newest of each kind replaces the one before.
#include "programs/pnacl-run/window.h"

#include "base/clock.h"
#include "base/common.h"
#include "programs/pnacl-window/input.h"
#include "programs/pnacl-window/picture.h"
#include "programs/pnacl-window/speaker.h"

#include <pthread.h>

#define LARGEST_VIEW 16384
#define LONGEST_WAIT 50 // milliseconds, after which we look whether the instance has ended
#define NANOSECONDS_PER_MILLISECOND 1000000

struct mail {
    bool has_frame;
    pnacl_frame frame;
    pnacl_request requests[PNACL_REQUEST_FULLSCREEN + 1]; // by kind, which is zero for none
    uint8_t cursor_pixels[32 * 32 * 4];
};

static struct {
    pthread_mutex_t lock;
    bool is_announced; // an event is on its way to wake the main thread
    struct mail mail;
} mailbox = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    SDL_Window *handle;
    pnacl_view view;
    struct picture picture;
    struct input input;
    bool has_frame; // that waits for its time
    pnacl_frame frame;
    int64_t next_frame_time;
    // Escape has freed the user, and the module may not capture them until they act again.
    bool has_escaped;
    bool is_swallowing_escape;
} window;

static void announce_and_unlock(void)
{
    if (!mailbox.is_announced)
        mailbox.is_announced = SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT}) > 0;
    pthread_mutex_unlock(&mailbox.lock);
}

static void post_frame(void *context, pnacl_instance *instance, const pnacl_frame *frame)
{
    (void)context, (void)instance;
    pthread_mutex_lock(&mailbox.lock);
    mailbox.mail.has_frame = true;
    mailbox.mail.frame = *frame;
    announce_and_unlock();
}

static void post_request(void *context, pnacl_instance *instance, const pnacl_request *request)
{
    (void)context, (void)instance;
    if (request->kind >= COUNT_OF(mailbox.mail.requests))
        return;
    pthread_mutex_lock(&mailbox.lock);
    mailbox.mail.requests[request->kind] = *request;
    if (request->cursor.pixels)
        memcpy(mailbox.mail.cursor_pixels, request->cursor.pixels,
               (size_t)request->cursor.width * request->cursor.height * 4);
    announce_and_unlock();
}

static void send_state(pnacl_event_kind kind, bool on)
{
    pnacl_instance_send(window.input.instance, &(pnacl_event){kind, .on = on}, NULL);
}

static void measure_view(void)
{
    int width, height, pixel_width = 0;
    SDL_DisplayMode screen = {0};
    uint32_t flags = SDL_GetWindowFlags(window.handle);
    SDL_GetWindowSize(window.handle, &width, &height);
    SDL_GetRendererOutputSize(window.picture.renderer, &pixel_width, NULL);
    SDL_GetDesktopDisplayMode(SDL_GetWindowDisplayIndex(window.handle), &screen);
    window.view = (pnacl_view){
        .width = (uint32_t)SDL_min(width, LARGEST_VIEW),
        .height = (uint32_t)SDL_min(height, LARGEST_VIEW),
        .scale = pixel_width > width && width > 0 ? (float)pixel_width / (float)width : 1,
        .is_fullscreen = (flags & SDL_WINDOW_FULLSCREEN) != 0,
        .is_page_hidden = (flags & SDL_WINDOW_MINIMIZED) != 0,
        .screen_width = (uint32_t)screen.w,
        .screen_height = (uint32_t)screen.h,
    };
}

static void send_view(void)
{
    measure_view();
    pnacl_instance_send(window.input.instance,
                        &(pnacl_event){PNACL_EVENT_VIEW, .view = window.view}, NULL);
}

static void set_pointer_lock(bool on)
{
    SDL_SetRelativeMouseMode(on ? SDL_TRUE : SDL_FALSE);
    send_state(PNACL_EVENT_POINTER_LOCK, SDL_GetRelativeMouseMode());
}

static void set_fullscreen(bool on)
{
    SDL_SetWindowFullscreen(window.handle, on ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    send_view();
}

static void grant(const pnacl_request *request)
{
    switch (request->kind) {
    case PNACL_REQUEST_INPUT:
        window.input.wants_touches = (request->input_classes & PNACL_INPUT_TOUCH) != 0;
        break;
    case PNACL_REQUEST_CURSOR: picture_set_cursor(&window.picture, request); break;
    case PNACL_REQUEST_POINTER_LOCK: set_pointer_lock(request->on && !window.has_escaped); break;
    case PNACL_REQUEST_FULLSCREEN: set_fullscreen(request->on && !window.has_escaped); break;
    }
}

static void read_mail(void)
{
    pthread_mutex_lock(&mailbox.lock);
    struct mail mail = mailbox.mail;
    mailbox.mail = (struct mail){0};
    mailbox.is_announced = false;
    pthread_mutex_unlock(&mailbox.lock);
    mail.requests[PNACL_REQUEST_CURSOR].cursor.pixels = mail.cursor_pixels;
    for (size_t kind = 0; kind < COUNT_OF(mail.requests); kind++)
        grant(&mail.requests[kind]);
    if (mail.has_frame) {
        window.has_frame = true;
        window.frame = mail.frame;
    }
}

// As in Chrome, F11 is fullscreen and Escape frees the user. Returns whether the key was ours, so
// that the module must not see it.
static bool take_own_key(const SDL_KeyboardEvent *key)
{
    bool is_press = key->type == SDL_KEYDOWN && !key->repeat;
    if (key->keysym.sym == SDLK_F11) {
        if (is_press)
            set_fullscreen(!window.view.is_fullscreen);
        return true;
    }
    if (key->keysym.sym != SDLK_ESCAPE) {
        if (is_press && !(key->keysym.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)))
            window.has_escaped = false;
        return false;
    }
    if (!is_press)
        return window.is_swallowing_escape;
    // Even with nothing to free, or a module could dodge the key by letting go now and then.
    window.has_escaped = true;
    window.is_swallowing_escape = SDL_GetRelativeMouseMode() || window.view.is_fullscreen;
    if (window.is_swallowing_escape) {
        set_pointer_lock(false);
        set_fullscreen(false);
    }
    return window.is_swallowing_escape;
}

static void follow_window(const SDL_WindowEvent *event)
{
    switch (event->event) {
    case SDL_WINDOWEVENT_SIZE_CHANGED:
    case SDL_WINDOWEVENT_MINIMIZED:
    case SDL_WINDOWEVENT_RESTORED:
    case SDL_WINDOWEVENT_DISPLAY_CHANGED: send_view(); break;
    case SDL_WINDOWEVENT_EXPOSED: picture_show(&window.picture, window.view.scale); break;
    case SDL_WINDOWEVENT_FOCUS_GAINED: send_state(PNACL_EVENT_FOCUS, true); break;
    case SDL_WINDOWEVENT_FOCUS_LOST:
        if (SDL_GetRelativeMouseMode())
            set_pointer_lock(false);
        send_state(PNACL_EVENT_FOCUS, false);
        break;
    default: break;
    }
}

static void handle(const SDL_Event *event)
{
    bool is_key = event->type == SDL_KEYDOWN || event->type == SDL_KEYUP;
    if (is_key && take_own_key(&event->key))
        return;
    if (event->type == SDL_WINDOWEVENT)
        follow_window(&event->window);
    else if (event->type == SDL_MOUSEBUTTONDOWN)
        window.has_escaped = false;
    input_forward(&window.input, event);
}

// SDL gives whole numbers, and 59 for the 59.94 of many screens.
static int64_t refresh_period(void)
{
    SDL_DisplayMode screen = {0};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window.handle), &screen);
    bool is_usual = screen.refresh_rate <= 0 || screen.refresh_rate == 59;
    return NANOSECONDS_PER_SECOND / (is_usual ? 60 : screen.refresh_rate);
}

// Showing a frame waits for the display if it can, but a hidden or virtual one never makes it wait.
// So a clock keeps the pace too. The module starts on its next frame while this one is shown.
static void show_frame(int64_t now)
{
    picture_take_frame(&window.picture, &window.frame);
    window.has_frame = false;
    pnacl_instance_frame_done(window.input.instance);
    window.next_frame_time = SDL_max(window.next_frame_time + refresh_period(), now);
    picture_show(&window.picture, window.view.scale);
}

static int milliseconds_to_wait(void)
{
    if (!window.has_frame)
        return LONGEST_WAIT;
    int64_t left = window.next_frame_time - clock_now(CLOCK_MONOTONIC);
    return left > 0 ? (int)(left / NANOSECONDS_PER_MILLISECOND) + 1 : 0;
}

static bool run(pnacl_instance *instance)
{
    window.input = (struct input){.instance = instance, .view = &window.view};
    bool is_closed = false;
    while (!is_closed && !pnacl_instance_wait(instance, 0)) {
        SDL_Event event;
        for (int has_event = SDL_WaitEventTimeout(&event, milliseconds_to_wait()); has_event;
             has_event = SDL_PollEvent(&event)) {
            is_closed = is_closed || event.type == SDL_QUIT;
            handle(&event);
        }
        read_mail();
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (window.has_frame && now >= window.next_frame_time)
            show_frame(now);
    }
    SDL_SetRelativeMouseMode(SDL_FALSE);
    SDL_HideWindow(window.handle); // saving the JIT's code may take a moment
    return is_closed;
}

// With no display, SDL falls back on a driver that shows nothing.
static bool start_video(struct error *error)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland,kmsdrm"); // $SDL_VIDEODRIVER overrides it
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return FAIL(error, "cannot open a window: %s; with no display, use --frames DIR",
                    SDL_GetError());
    return true;
}

static bool open_window(const char *title, uint32_t width, uint32_t height, pnacl_player *player,
                        struct error *error)
{
    if (width > LARGEST_VIEW || height > LARGEST_VIEW)
        return FAIL(error, "the view can be at most %d pixels wide and high", LARGEST_VIEW);
    if (!start_video(error))
        return false;
    window.handle =
        SDL_CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, (int)width,
                         (int)height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window.handle)
        window.picture.renderer = SDL_CreateRenderer(window.handle, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!window.picture.renderer)
        return FAIL(error, "cannot open a window: %s", SDL_GetError());
    SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER); // if it fails there are no gamepads
    speaker_start();
    measure_view();
    player->view = &window.view;
    player->frame = post_frame;
    player->request = post_request;
    return true;
}

const struct window *window_find(char **words, struct error *error)
{
    static const struct window functions = {open_window, speaker_play, run};
    (void)words, (void)error;
    return &functions;
}

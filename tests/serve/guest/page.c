// More scenarios for the module in tests/pepper/guest/: those that need a page.
#include "../../pepper/guest/pepper.h"

#include <irt.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOUSE_DOWN,
    MOUSE_UP,
    WHEEL = 5,
    KEY_DOWN = 7,
    KEY_UP,
    CHARACTER,
};

typedef struct {
    float x, y;
} distance;

static const struct {
    int (*native_format)(void), (*supports)(int);
    int (*create)(int instance, int format, const point *size, int clear), (*is)(int);
    int (*describe)(int, rect *);
    uint32_t *(*map)(int);
} *images;

static const struct {
    int (*create)(int instance, const point *size, int opaque), (*is)(int);
    void (*describe)(void), (*paint)(int, int image, const point *, const rect *);
    void (*scroll)(void), (*replace)(int, int image);
    int (*flush)(int, callback);
} *graphics;

static const struct {
    int (*request)(int instance, unsigned classes);
    void (*request_filtered)(void), (*clear)(void), (*is)(void);
    int (*type)(int);
    double (*time)(int);
    int (*modifiers)(int);
} *events;

static const struct {
    void (*create)(void), (*is)(void);
    int (*button)(int);
    point (*position)(int);
} *mice;

static const struct {
    void (*create)(void), (*is)(void);
    distance (*delta)(int);
} *wheels;

static const struct {
    void (*create)(void), (*is)(void);
    int (*key_code)(int);
    var (*character)(int);
} *keys;

static const struct {
    int (*is)(int), (*rect)(int, rect *), (*is_fullscreen)(int);
} *views;

static int canvas, image, frames, is_painting;
static point size;
static uint32_t colour = 0xffff0000;

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    post(text(line));
}

static void fill(rect area, uint32_t pixel)
{
    uint32_t *pixels = images->map(image);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            pixels[y * size.x + x] = pixel;
}

static void paint_next(void *data, int result);

// With the attribute "moving", a white square of that side crosses the picture. With "fading", all
// of the picture changes at each frame.
static void paint(void)
{
    if (is_painting)
        return;
    int side = number_attribute("moving");
    frames++;
    fill((rect){0, 0, size.x, size.y}, attribute("fading") ? 0xff000000 | frames : colour);
    if (side)
        fill((rect){frames * 4 % (size.x - side), 0, side, side}, 0xffffffff);
    graphics->paint(canvas, image, &(point){0, 0}, NULL);
    is_painting = graphics->flush(canvas, (callback){.function = paint_next}) == PENDING;
}

static void paint_next(void *data, int result)
{
    (void)data, (void)result;
    is_painting = 0;
    if (attribute("moving") || attribute("fading") || images->map(image)[0] != colour)
        paint();
}

static void fit_view(int view)
{
    rect place;
    CHECK(views->rect(view, &place));
    if (place.width == size.x && place.height == size.y)
        return;
    size = (point){place.width, place.height};
    say("view %dx%d%s", size.x, size.y, views->is_fullscreen(view) ? " fullscreen" : "");
    int (*const *bind)(int instance, int device) = get_interface("PPB_Instance;1.0");
    canvas = graphics->create(instance, &size, !attribute("translucent"));
    image = images->create(instance, 0, &size, 1);
    CHECK((*bind)(instance, canvas));
    paint();
}

// A click turns the picture from red to blue.
static int handle_input(int id, int event)
{
    (void)id;
    int type = events->type(event);
    if (type == MOUSE_DOWN) {
        point place = mice->position(event);
        say("button %d at %d,%d", mice->button(event), place.x, place.y);
        colour = 0xff0000ff;
        paint();
    } else if (type == WHEEL) {
        say("wheel %s", wheels->delta(event).y < 0 ? "down" : "up");
    } else if (type == KEY_DOWN || type == KEY_UP) {
        say("key %d %s", keys->key_code(event), type == KEY_DOWN ? "down" : "up");
    } else if (type == CHARACTER) {
        post(keys->character(event));
    }
    return 1;
}

static void lock_lost(int id)
{
    (void)id;
    say("unlocked");
}

static const void *game_interface(const char *name)
{
    static const void *const input[] = {handle_input}, *const lock[] = {lock_lost};
    if (strcmp(name, "PPP_InputEvent;0.1") == 0)
        return input;
    return strcmp(name, "PPP_MouseLock;1.0") == 0 ? lock : NULL;
}

// A square wave of 441 Hz on the left, and silence on the right.
static void make_sound(int16_t *pairs, unsigned bytes, double latency, void *data)
{
    (void)latency, (void)data;
    static unsigned position;
    for (unsigned index = 0; index < bytes / 2; index += 2, position++) {
        pairs[index] = position % 100 < 50 ? 0x4000 : -0x4000;
        pairs[index + 1] = 0;
    }
}

static int create_thread(pthread_t *thread, void *(*body)(void *), void *data)
{
    return pthread_create(thread, NULL, body, data);
}

static int join_thread(pthread_t thread)
{
    return pthread_join(thread, NULL);
}

static void start_sound(void)
{
    void (*hooks[2])(const void *functions);
    CHECK(nacl_interface_query("nacl-irt-ppapihook-0.1", hooks, sizeof hooks) == sizeof hooks);
    hooks[1]((const void *[]){create_thread, join_thread});
    int (*const *configure)(int, int rate, int pairs) = get_interface("PPB_AudioConfig;1.1");
    const struct {
        int (*create)(int, int, void (*)(int16_t *, unsigned, double, void *), void *);
        int (*is)(int), (*configuration)(int), (*start)(int);
    } *audio = get_interface("PPB_Audio;1.1");
    CHECK(
        audio->start(audio->create(instance, (*configure)(instance, 44100, 1000), make_sound, 0)));
}

static void obey(var message)
{
    const struct {
        int (*lock)(int, callback);
        void (*unlock)(int);
    } *pointer = get_interface("PPB_MouseLock;1.0");
    int (*const *fullscreen)(int, int) = get_interface("PPB_Fullscreen;1.0");
    int (*const *set_cursor)(int, int, int, const point *) = get_interface("PPB_MouseCursor;1.0");
    const char *command = vars->to_utf8(message, &(unsigned){0});
    if (strcmp(command, "trap") == 0)
        __builtin_trap();
    else if (strncmp(command, "exit ", 5) == 0)
        exit(atoi(command + 5));
    else if (strcmp(command, "frames") == 0)
        post(integer(frames));
    else if (strcmp(command, "lock") == 0)
        pointer->lock(instance, POST_RESULT);
    else if (strcmp(command, "unlock") == 0)
        pointer->unlock(instance);
    else if (strcmp(command, "fullscreen") == 0)
        CHECK(fullscreen[1](instance, 1));
    else if (strcmp(command, "crosshair") == 0)
        CHECK((*set_cursor)(instance, 1, 0, NULL));
    else if (strcmp(command, "sound") == 0)
        start_sound();
}

SCENARIO(game)
{
    images = get_interface("PPB_ImageData;1.0");
    graphics = get_interface("PPB_Graphics2D;1.1");
    events = get_interface("PPB_InputEvent;1.0");
    mice = get_interface("PPB_MouseInputEvent;1.1");
    wheels = get_interface("PPB_WheelInputEvent;1.0");
    keys = get_interface("PPB_KeyboardInputEvent;1.2");
    views = get_interface("PPB_View;1.2");
    if (attribute("translucent"))
        colour = 0x80008000;
    on_view = fit_view;
    on_message = obey;
    on_other_interface = game_interface;
    CHECK(events->request(instance, 7) == 0);
}

// Whatever it prints before it becomes a module must not be taken for a packet.
__attribute__((constructor)) static void print_early(void)
{
    puts("starting");
    fflush(stdout);
}

// Adds a byte to a file in the file system of that type, and posts the file's size.
static void *count_visit(void *data)
{
    enum {
        CREATE_AND_APPEND = 4 | 32
    };
    const struct {
        int (*create)(int instance, int type), (*is)(int), (*open)(int, int64_t, callback);
    } *systems = get_interface("PPB_FileSystem;1.0");
    int (*const *make_ref)(int system, const char *path) = get_interface("PPB_FileRef;1.2");
    const struct {
        int (*create)(int instance), (*is)(int), (*open)(int, int ref, int flags, callback);
        int (*query)(int, file_info *, callback), (*touch)(void), (*read)(void);
        int (*write)(int, int64_t offset, const char *, int size, callback);
    } *files = get_interface("PPB_FileIO;1.1");
    int system = systems->create(instance, number_attribute("system"));
    int file = files->create(instance);
    CHECK(systems->open(system, 0, BLOCK) == 0);
    int result = files->open(file, (*make_ref)(system, "/visits"), CREATE_AND_APPEND, BLOCK);
    file_info info = {0};
    if (result == 0)
        CHECK(files->write(file, 0, "x", 1, BLOCK) == 1 && files->query(file, &info, BLOCK) == 0);
    post(integer(result ? result : (int)info.size));
    return data;
}

SCENARIO(visits)
{
    start_thread(count_visit, NULL);
}

// Posts how many mebibytes it can allocate.
SCENARIO(allocate)
{
    int count = 0;
    while (buffers->create(64 << 20).type == BUFFER)
        count += 64;
    post(integer(count));
}

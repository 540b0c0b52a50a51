#include "irt/pepper/frames.h"

#include "irt/pepper/input.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"

#include <png.h>

// A signal or a limit gives no warning, so the last frame on disk is never older than this.
#define SAVE_INTERVAL_IN_MILLISECONDS 200

static struct {
    const struct canvas *canvas; // null if the newest frame has been saved
    struct object *owner;        // a reference
    bool timer_is_set;
} waiting;

static uint8_t unmultiply(uint32_t colour, uint32_t alpha)
{
    if (colour >= alpha)
        return alpha ? UINT8_MAX : 0;
    return (uint8_t)(alpha == UINT8_MAX ? colour : (colour * UINT8_MAX + alpha / 2) / alpha);
}

// Gives RGB for an opaque canvas, whose alpha means nothing, and else straight RGBA.
static uint8_t *png_pixels(const struct canvas *canvas)
{
    uint8_t *bytes = must_have(malloc(image_bytes(canvas->size)));
    uint8_t *next = bytes;
    for (size_t index = 0; index < image_bytes(canvas->size) / sizeof(uint32_t); index++) {
        uint32_t pixel = canvas->pixels[index];
        uint32_t alpha = canvas->opaque ? UINT8_MAX : pixel >> 24;
        *next++ = unmultiply(pixel >> 16 & UINT8_MAX, alpha);
        *next++ = unmultiply(pixel >> 8 & UINT8_MAX, alpha);
        *next++ = unmultiply(pixel & UINT8_MAX, alpha);
        if (!canvas->opaque)
            *next++ = (uint8_t)alpha;
    }
    return bytes;
}

// Returns 0 or an errno.
static int send_to_host(struct bytes png, uint32_t number)
{
    AUTO_CLOSE int file = -1;
    struct broker_request request = {.operation = BROKER_OPEN_FRAME, .mode = number};
    struct broker_reply reply;
    int error = broker_call(&request, &reply, &file);
    if (!error)
        error = write_whole(file, png);
    request.operation = BROKER_KEEP_FRAME;
    return error ? error : broker_call(&request, &reply, NULL);
}

static void save(const struct canvas *canvas)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)canvas->size.width,
                       .height = (uint32_t)canvas->size.height,
                       .format = canvas->opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    AUTO_FREE uint8_t *pixels = png_pixels(canvas);
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    AUTO_FREE uint8_t *png = must_have(malloc(size));
    if (!png_image_write_to_memory(&image, png, &size, false, pixels, 0, NULL))
        end_with_message(SANDBOX_FAILED, "cannot encode a frame: %s", image.message);
    if ((errno = send_to_host((struct bytes){png, size}, control_pepper_outcome()->frames)))
        end_with_errno("save a frame");
}

void save_waiting_frame(void)
{
    if (!waiting.canvas)
        return;
    save(waiting.canvas);
    object_release(waiting.owner);
    waiting.canvas = NULL;
    waiting.owner = NULL;
}

static void run_timer(const struct task *task)
{
    (void)task;
    waiting.timer_is_set = false;
    save_waiting_frame();
}

void show_frame(const struct canvas *canvas, struct object *owner)
{
    const struct pepper_settings *settings = &control_settings()->pepper;
    uint32_t number = ++control_pepper_outcome()->frames;
    if (settings->flags & PEPPER_SAVE_FRAMES) {
        object_release(waiting.owner);
        waiting.canvas = canvas;
        waiting.owner = object_hold(owner);
        if (!(settings->flags & PEPPER_LAST_FRAME_ONLY) || number == 1)
            save_waiting_frame();
        else if (!waiting.timer_is_set)
            waiting.timer_is_set = loop_post(main_loop(), (struct task){.run = run_timer},
                                             SAVE_INTERVAL_IN_MILLISECONDS);
    }
    if (number && number == settings->frame_limit)
        end_run();
    input_allow();
}

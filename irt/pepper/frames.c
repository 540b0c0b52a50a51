#include "irt/pepper/frames.h"

#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"
#include "sandbox/control.h"
#include "sandbox/services.h"

#include <png.h>

// A signal or a limit ends the run with no warning, so no frame waits for longer than this.
#define SAVE_INTERVAL_IN_MILLISECONDS 200

#define QUICK_COMPRESSION 3
#define CHUNK_SIZE (64 * (size_t)KIB)

static struct {
    const struct canvas *canvas; // null if the newest frame has been saved
    struct object *owner;        // a reference
    uint32_t number;
    bool timer_is_set;
} waiting;

// Pepper's colours are multiplied by their alpha, and PNG's are not.
static uint8_t unmultiply(uint32_t colour, uint32_t alpha)
{
    if (alpha == 0)
        return 0;
    if (colour >= alpha)
        return UINT8_MAX;
    if (alpha == UINT8_MAX)
        return (uint8_t)colour;
    return (uint8_t)((colour * UINT8_MAX + alpha / 2) / alpha);
}

// Gives RGB for an opaque canvas, whose alpha means nothing, and RGBA for any other.
static void convert_row(const struct canvas *canvas, int32_t y, uint8_t *row)
{
    const uint32_t *pixels = canvas->pixels + (ptrdiff_t)y * canvas->size.width;
    for (int32_t x = 0; x < canvas->size.width; x++) {
        uint32_t pixel = pixels[x];
        uint32_t alpha = canvas->opaque ? UINT8_MAX : pixel >> 24;
        *row++ = unmultiply(pixel >> 16 & UINT8_MAX, alpha);
        *row++ = unmultiply(pixel >> 8 & UINT8_MAX, alpha);
        *row++ = unmultiply(pixel & UINT8_MAX, alpha);
        if (!canvas->opaque)
            *row++ = (uint8_t)alpha;
    }
}

static void must_succeed(int error)
{
    errno = error;
    if (error)
        end_with_errno("save a frame");
}

static void fail_to_encode(png_struct *png, const char *message)
{
    (void)png;
    end_with_message(SANDBOX_FAILED, "cannot encode a frame: %s", message);
}

static void write_encoded(png_struct *png, uint8_t *data, size_t size)
{
    const int *file = png_get_io_ptr(png);
    must_succeed(write_whole(*file, (struct bytes){data, size}));
}

// One row at a time, so that the encoder needs under a mebibyte for a frame of any size.
static void encode(const struct canvas *canvas, int file)
{
    static uint8_t row[PEPPER_MAX_SIDE * sizeof(uint32_t)];
    png_struct *png =
        must_have(png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail_to_encode, NULL));
    png_info *info = must_have(png_create_info_struct(png));
    png_set_write_fn(png, &file, write_encoded, NULL);
    png_set_compression_buffer_size(png, CHUNK_SIZE);
    png_set_compression_level(png, QUICK_COMPRESSION);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_IHDR(png, info, (uint32_t)canvas->size.width, (uint32_t)canvas->size.height, 8,
                 canvas->opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    for (int32_t y = 0; y < canvas->size.height; y++) {
        convert_row(canvas, y, row);
        png_write_row(png, row);
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
}

// The host opens a draft, and gives it the frame's name once it is whole.
static void save(const struct canvas *canvas, uint32_t number)
{
    AUTO_CLOSE int file = -1;
    must_succeed(service_call((struct service_request){.operation = SERVICE_OPEN_FRAME}, &file));
    encode(canvas, file);
    must_succeed(
        service_call((struct service_request){SERVICE_KEEP_FRAME, .frame_number = number}, NULL));
}

void save_waiting_frame(void)
{
    if (!waiting.canvas)
        return;
    save(waiting.canvas, waiting.number);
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

void save_frame(const struct canvas *canvas, struct object *owner, uint32_t number)
{
    object_release(waiting.owner);
    waiting.canvas = canvas;
    waiting.owner = object_hold(owner);
    waiting.number = number;
    bool can_wait = control_settings()->pepper.flags & PEPPER_LAST_FRAME_ONLY && number > 1;
    if (!can_wait) {
        save_waiting_frame();
    } else if (!waiting.timer_is_set) {
        loop_post(main_loop(), (struct task){.run = run_timer}, SAVE_INTERVAL_IN_MILLISECONDS);
        waiting.timer_is_set = true;
    }
}

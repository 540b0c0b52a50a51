#include "pepper.h"

#include <stdlib.h>
#include <string.h>

enum {
    BGRA,
    RGBA
};

static const struct {
    int (*native_format)(void), (*supports)(int);
    int (*create)(int instance, int format, const point *size, int clear), (*is)(int);
    int (*describe)(int, rect *format_size_and_stride);
    uint32_t *(*map)(int);
} *images;

static const struct {
    int (*create)(int instance, const point *size, int opaque), (*is)(int);
    int (*describe)(int, point *size, int *opaque);
    void (*paint)(int, int image, const point *, const rect *);
    void (*scroll)(int, const rect *, const point *);
    void (*replace)(int, int image);
    int (*flush)(int, callback), (*set_scale)(int, float);
    float (*scale)(int);
} *graphics;

static int canvas, frames;
static point size;

static void bind_canvas(int opaque)
{
    int (*const *bind)(int instance, int device) = get_interface("PPB_Instance;1.0");
    images = get_interface("PPB_ImageData;1.0");
    graphics = get_interface("PPB_Graphics2D;1.1");
    canvas = graphics->create(instance, &size, opaque);
    CHECK(!(*bind)(instance, loops->main()) && (*bind)(instance, canvas));
}

static int filled_image(int format, point extent, uint32_t pixel)
{
    int image = images->create(instance, format, &extent, 0);
    uint32_t *pixels = images->map(image);
    for (int index = 0; index < extent.x * extent.y; index++)
        pixels[index] = pixel;
    return image;
}

// The blue of each frame is its number, provided that a new image holds the frame before.
static void paint_next(void *data, int result)
{
    CHECK(result == 0);
    if (frames && frames == number_attribute("exit_after"))
        exit(3);
    if (frames && frames == number_attribute("stop_after"))
        return;
    int image = images->create(instance, BGRA, &size, frames++ == 0);
    for (int index = 0; index < size.x * size.y; index++)
        images->map(image)[index] = (images->map(image)[index] + 1) % 256;
    graphics->replace(canvas, image);
    core->release(image);
    CHECK(graphics->flush(canvas, (callback){.function = paint_next, .data = data}) == PENDING);
}

static void start_animation(int view)
{
    const struct {
        int (*is)(int), (*rect)(int, rect *), (*is_fullscreen)(int), (*is_visible)(int);
        int (*is_page_visible)(int), (*clip)(int, rect *);
        float (*device_scale)(int), (*css_scale)(int);
        int (*scroll_offset)(int, point *);
    } *views = get_interface("PPB_View;1.2");
    rect whole, clip;
    CHECK(views->rect(view, &whole) && views->clip(view, &clip) && !views->is(loops->main()));
    CHECK(memcmp(&whole, &clip, sizeof clip) == 0 && views->scroll_offset(view, &size));
    CHECK(views->is_visible(view) && !views->is_fullscreen(view) && views->css_scale(view) == 1);
    size = (point){whole.width, whole.height};
    bind_canvas(1);
    paint_next(NULL, 0);
}

SCENARIO(animate)
{
    on_view = start_animation;
}

// Noise, so that its PNG is as large as the canvas.
SCENARIO(large_frame)
{
    size = (point){2048, 1024};
    bind_canvas(1);
    int image = filled_image(BGRA, size, 0);
    uint32_t *pixels = images->map(image), noise = 1;
    for (int index = 0; index < size.x * size.y; index++)
        pixels[index] = noise = noise * 1664525 + 1013904223;
    graphics->replace(canvas, image);
    graphics->flush(canvas, POST_RESULT);
}

SCENARIO(compose)
{
    size = (point){3, 3};
    bind_canvas(0);
    int red = filled_image(BGRA, (point){2, 2}, 0), opaque;
    int faint_blue = filled_image(RGBA, (point){1, 1}, 0x80800000);
    rect description;
    CHECK(images->describe(red, &description) && description.height == 8);
    CHECK(!images->create(instance, BGRA, &(point){0, 1}, 0) && !images->supports(2));
    CHECK(!graphics->create(instance, &(point){INT32_MAX, INT32_MAX}, 0));
    CHECK(graphics->describe(canvas, &size, &opaque) && size.x == 3 && !opaque);
    CHECK(graphics->set_scale(canvas, 0.5F) && graphics->scale(canvas) == 0.5F);

    int clear = filled_image(BGRA, size, 0);
    graphics->replace(canvas, clear);
    core->release(clear);
    graphics->replace(canvas, clear); // drops the command that alone holds the image
    CHECK(images->is(clear));

    graphics->paint(canvas, red, &(point){-1, -1}, &(rect){1, 1, 1, 1});
    images->map(red)[3] = 0xffff0000; // an image is read at the flush
    graphics->paint(canvas, faint_blue, &(point){1, 0}, NULL);
    graphics->paint(canvas, red, &(point){2, 2}, NULL);
    graphics->paint(canvas, red, &(point){INT32_MAX, INT32_MIN}, NULL);
    graphics->scroll(canvas, NULL, &(point){INT32_MIN, INT32_MAX});
    graphics->scroll(canvas, NULL, &(point){1, 2});
    CHECK(graphics->flush(canvas, BLOCK) == BLOCKS_MAIN_THREAD);
    CHECK(graphics->flush(canvas, POST_RESULT) == PENDING);
    CHECK(graphics->flush(canvas, (callback){post_result, NULL, 1}) == IN_PROGRESS);
}

SCENARIO(input_events)
{
    int (*const *request)(int instance, unsigned classes) = get_interface("PPB_InputEvent;1.0");
    CHECK(request[0](instance, 1) == 0 && request[1](instance, 6) == 0);
    CHECK(request[0](instance, 0x100) == NOT_SUPPORTED);
    post(text("done"));
}

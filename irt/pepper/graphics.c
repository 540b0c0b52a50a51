// PPB_Graphics2D, and PPB_Instance, which binds one to the view.
#include "irt/pepper/completion.h"
#include "irt/pepper/display.h"
#include "irt/pepper/output.h"

#include <string.h>

// A paint or a scroll. It takes effect at the next flush, and only then is its image read.
struct command {
    struct image *image;    // a reference; null to scroll the canvas itself
    struct pp_rect area;    // of the image, or of the canvas
    struct pp_point offset; // how far the pixels move
};

struct graphics {
    struct object object;
    struct canvas canvas;
    float scale;
    // SetLayerTransform's, which the next flush applies.
    float layer_scale;
    struct pp_float_point layer_offset;
    bool flushed;
    struct command *commands;
    size_t count, capacity;
};

static void drop_commands(struct graphics *graphics)
{
    while (graphics->count)
        object_release(graphics->commands[--graphics->count].image);
}

static void destroy_graphics(void *object)
{
    struct graphics *graphics = object;
    drop_commands(graphics);
    record_free(graphics->commands);
    record_free(graphics->canvas.pixels);
}

const struct object_class graphics_class = {.size = sizeof(struct graphics),
                                            .destroy = destroy_graphics};

static uint32_t *pixel_at(const struct canvas *canvas, int32_t x, int32_t y)
{
    return canvas->pixels + (ptrdiff_t)y * canvas->size.width + x;
}

static void swap_red_and_blue(uint32_t *pixels, int32_t count)
{
    for (int32_t x = 0; x < count; x++)
        pixels[x] = (pixels[x] & 0xff00ff00) | (pixels[x] >> 16 & 0xff) | (pixels[x] & 0xff) << 16;
}

static void paint(const struct canvas *canvas, const struct command *command)
{
    const struct image *image = command->image;
    const uint32_t *source = must_read(image->address, image_bytes(image->size));
    struct pp_rect area = command->area;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        uint32_t *row = pixel_at(canvas, area.x + command->offset.x, y + command->offset.y);
        memcpy(row, source + (ptrdiff_t)y * image->size.width + area.x,
               (size_t)area.width * sizeof *row);
        if (image->format == FORMAT_RGBA)
            swap_red_and_blue(row, area.width);
    }
}

// The part of the area that the move uncovers keeps its old pixels. A move downwards copies from
// the bottom row up, so that no row is overwritten before it is read.
static void scroll(const struct canvas *canvas, const struct command *command)
{
    struct pp_point offset = command->offset;
    int64_t width = command->area.width - llabs(offset.x);
    int64_t height = command->area.height - llabs(offset.y);
    if (width <= 0 || height <= 0)
        return;
    int32_t left = command->area.x + (offset.x < 0 ? -offset.x : 0);
    int32_t top = command->area.y + (offset.y < 0 ? -offset.y : 0);
    for (int32_t row = 0; row < height; row++) {
        int32_t y = top + (offset.y > 0 ? (int32_t)height - 1 - row : row);
        memmove(pixel_at(canvas, left + offset.x, y + offset.y), pixel_at(canvas, left, y),
                (size_t)width * sizeof *canvas->pixels);
    }
}

static bool fits(struct pp_rect area, struct pp_point offset, struct pp_size size)
{
    int64_t x = (int64_t)area.x + offset.x, y = (int64_t)area.y + offset.y;
    return area.width > 0 && area.height > 0 && x >= 0 && y >= 0 && x + area.width <= size.width &&
           y + area.height <= size.height;
}

// Reads a PP_Rect that must lie within the size. A null pointer means all of it.
static bool read_area(guest_address address, struct pp_size size, struct pp_rect *area)
{
    *area = (struct pp_rect){.width = size.width, .height = size.height};
    if (address)
        copy_from_guest(address, area, sizeof *area);
    return fits(*area, (struct pp_point){0}, size);
}

static void enqueue(struct graphics *graphics, struct command command)
{
    object_hold(command.image);
    graphics->commands =
        record_make_room(graphics->commands, graphics->count, &graphics->capacity, sizeof command);
    graphics->commands[graphics->count++] = command;
}

// Chrome ignored a bad command too. A module that gives one will give it in every frame, so the
// user is told only once.
static void ignore(const char *function)
{
    static bool told;
    if (!told)
        notice("ignoring %s with a bad resource, or an area that does not fit", function);
    told = true;
}

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance, struct pp_size size,
                       bool is_always_opaque)
{
    if (instance != THE_INSTANCE || !is_image_size(size))
        return 0;
    uint32_t *pixels = record_try(image_bytes(size));
    if (!pixels)
        return 0;
    struct graphics *graphics = object_new(&graphics_class);
    graphics->canvas = (struct canvas){.size = size, .opaque = is_always_opaque, .pixels = pixels};
    graphics->scale = graphics->layer_scale = 1;
    return object_give(graphics);
}

static PEPPER_FUNCTION(bool, is_graphics, struct graphics *graphics)
{
    return graphics != NULL;
}

static PEPPER_FUNCTION(bool, describe, struct graphics *graphics, guest_address size,
                       guest_address is_always_opaque)
{
    struct canvas canvas = graphics ? graphics->canvas : (struct canvas){0};
    copy_to_guest(size, &canvas.size, sizeof canvas.size);
    copy_to_guest(is_always_opaque, &(uint32_t){canvas.opaque}, sizeof(uint32_t));
    return graphics != NULL;
}

static PEPPER_FUNCTION(void, paint_image_data, struct graphics *graphics, struct image *image,
                       struct pp_point top_left, guest_address area_or_null)
{
    struct pp_rect area;
    if (graphics && image && read_area(area_or_null, image->size, &area) &&
        fits(area, top_left, graphics->canvas.size))
        enqueue(graphics, (struct command){image, area, top_left});
    else
        ignore("PaintImageData");
}

static PEPPER_FUNCTION(void, scroll_area, struct graphics *graphics, guest_address area_or_null,
                       struct pp_point amount)
{
    struct pp_rect area;
    if (graphics && read_area(area_or_null, graphics->canvas.size, &area))
        enqueue(graphics, (struct command){NULL, area, amount});
    else
        ignore("Scroll");
}

static PEPPER_FUNCTION(void, replace_contents, struct graphics *graphics, struct image *image)
{
    if (!graphics || !image || !sizes_are_equal(image->size, graphics->canvas.size)) {
        ignore("ReplaceContents");
        return;
    }
    image->is_frame = true;
    drop_commands(graphics);
    struct pp_rect whole = {0, 0, image->size.width, image->size.height};
    enqueue(graphics, (struct command){.image = image, .area = whole});
}

static PEPPER_OPERATION(flush, struct graphics *graphics)
{
    if (graphics->object.pending > 0)
        return PP_IN_PROGRESS;
    for (size_t index = 0; index < graphics->count; index++) {
        const struct command *command = &graphics->commands[index];
        if (command->image)
            paint(&graphics->canvas, command);
        else
            scroll(&graphics->canvas, command);
    }
    drop_commands(graphics);
    graphics->flushed = true;
    graphics->canvas.scale = graphics->scale * graphics->layer_scale;
    graphics->canvas.left = graphics->layer_offset.x;
    graphics->canvas.top = graphics->layer_offset.y;
    return display_flush(&graphics->object, &graphics->canvas, completion);
}

// The scale only says how large the canvas is shown. A frame has the canvas's own pixels.
static PEPPER_FUNCTION(bool, set_scale, struct graphics *graphics, float scale)
{
    bool is_good = graphics && scale > 0;
    if (is_good)
        graphics->scale = scale;
    return is_good;
}

static PEPPER_FUNCTION(float, get_scale, struct graphics *graphics)
{
    return graphics ? graphics->scale : 0;
}

// It scales the canvas about the origin, and then moves it back by the translation.
static PEPPER_FUNCTION(bool, set_layer_transform, struct graphics *graphics, float scale,
                       struct pp_point origin, struct pp_point translation)
{
    if (!graphics || !(scale > 0))
        return false;
    graphics->layer_scale = scale;
    graphics->layer_offset.x = (1 - scale) * (float)origin.x - (float)translation.x;
    graphics->layer_offset.y = (1 - scale) * (float)origin.y - (float)translation.y;
    return true;
}

static PEPPER_FUNCTION(bool, bind_graphics, pp_instance instance, pp_resource id_or_zero)
{
    struct graphics *graphics = object_find(id_or_zero, &graphics_class);
    struct object *owner =
        graphics ? &graphics->object : object_find(id_or_zero, &graphics_3d_class);
    if (instance != THE_INSTANCE || (id_or_zero && !owner))
        return false;
    if (display_bind(owner) && graphics && graphics->flushed)
        display_flush(owner, &graphics->canvas, NULL);
    return true;
}

static irt_function *const graphics_2d[] = {
    create,           is_graphics, describe,  paint_image_data, scroll_area,
    replace_contents, flush,       set_scale, get_scale,        set_layer_transform};
// The second is IsFullFrame.
static irt_function *const instance_functions[] = {bind_graphics, always_zero};

const struct irt_interface pepper_graphics[] = {
    {"PPB_Graphics2D;1.0", graphics_2d, 7},
    {"PPB_Graphics2D;1.1", graphics_2d, 9},
    {"PPB_Graphics2D;1.2", graphics_2d, COUNT_OF(graphics_2d)},
    {"PPB_Instance;1.0", instance_functions, COUNT_OF(instance_functions)},
    {0},
};

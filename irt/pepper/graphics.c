// PPB_Graphics2D, and PPB_Instance, which binds one to the view.
#include "irt/pepper/frames.h"
#include "irt/pepper/heap.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"

#include <string.h>

// Waits for the next flush, which is when the image is read.
struct command {
    struct image *image;    // a reference; null to scroll the canvas itself
    struct pp_rect area;    // of the image, or of the canvas
    struct pp_point offset; // how far the pixels move
};

struct graphics {
    struct object object;
    struct canvas canvas;
    float scale;
    bool flushed;
    struct command *commands;
    size_t count, capacity;
};

static struct graphics *bound; // a reference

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

static const struct object_class graphics_class = {.size = sizeof(struct graphics),
                                                   .destroy = destroy_graphics};

static uint32_t *pixel_at(const struct canvas *canvas, int32_t x, int32_t y)
{
    return canvas->pixels + (ptrdiff_t)y * canvas->size.width + x;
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
        for (int32_t x = 0; image->format == FORMAT_RGBA && x < area.width; x++)
            row[x] = (row[x] & 0xff00ff00) | (row[x] >> 16 & 0xff) | (row[x] & 0xff) << 16;
    }
}

// What the move uncovers keeps its pixels.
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

// Null stands for the whole.
static bool read_area(uint32_t address, struct pp_size size, struct pp_rect *area)
{
    *area = (struct pp_rect){.width = size.width, .height = size.height};
    if (address)
        copy_from_guest(address, area, sizeof *area);
    return fits(*area, (struct pp_point){0}, size);
}

static union guest_slot enqueue(struct graphics *graphics, struct command command)
{
    if (command.image)
        object_hold(command.image);
    graphics->commands =
        record_make_room(graphics->commands, graphics->count, &graphics->capacity, sizeof command);
    graphics->commands[graphics->count++] = command;
    return NO_RESULT;
}

// Chrome ignored a bad command too. A module that makes one will make it in every frame.
static union guest_slot ignore(const char *function)
{
    static bool told;
    if (!told)
        notice("ignoring %s with a bad resource, or an area that does not fit", function);
    told = true;
    return NO_RESULT;
}

// (instance, *size, whether it is always opaque)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct canvas canvas = {.opaque = arguments[2].i32 != 0};
    if (arguments[0].i32 != THE_INSTANCE || !read_image_size(arguments[1].i32, &canvas.size) ||
        !(canvas.pixels = record_try(image_bytes(canvas.size))))
        return slot_i32(0);
    struct graphics *graphics = object_new(&graphics_class);
    graphics->canvas = canvas;
    graphics->scale = 1;
    return object_give(graphics);
}

// (graphics)
static union guest_slot is_graphics(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &graphics_class);
}

// (graphics, *size, *whether it is always opaque)
static union guest_slot describe(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    struct canvas canvas = graphics ? graphics->canvas : (struct canvas){0};
    copy_to_guest(arguments[1].i32, &canvas.size, sizeof canvas.size);
    copy_to_guest(arguments[2].i32, &(uint32_t){canvas.opaque}, sizeof(uint32_t));
    return slot_i32(graphics != NULL);
}

// (graphics, image, *top left, *area of the image or null)
static union guest_slot paint_image_data(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    struct command command = {.image = object_find(arguments[1].i32, &image_class)};
    copy_from_guest(arguments[2].i32, &command.offset, sizeof command.offset);
    if (!graphics || !command.image ||
        !read_area(arguments[3].i32, command.image->size, &command.area) ||
        !fits(command.area, command.offset, graphics->canvas.size))
        return ignore("PaintImageData");
    return enqueue(graphics, command);
}

// (graphics, *area or null, *amount)
static union guest_slot scroll_area(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    struct command command = {0};
    copy_from_guest(arguments[2].i32, &command.offset, sizeof command.offset);
    if (!graphics || !read_area(arguments[1].i32, graphics->canvas.size, &command.area))
        return ignore("Scroll");
    return enqueue(graphics, command);
}

// (graphics, image)
static union guest_slot replace_contents(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    struct image *image = object_find(arguments[1].i32, &image_class);
    if (!graphics || !image ||
        memcmp(&image->size, &graphics->canvas.size, sizeof image->size) != 0)
        return ignore("ReplaceContents");
    image->is_frame = true;
    drop_commands(graphics);
    return enqueue(
        graphics,
        (struct command){.image = image, .area = {0, 0, image->size.width, image->size.height}});
}

// (graphics, *callback)
static int32_t flush(void *resource, const union guest_slot *arguments)
{
    (void)arguments;
    struct graphics *graphics = resource;
    if (graphics->object.pending)
        return PP_IN_PROGRESS;
    for (size_t index = 0; index < graphics->count; index++) {
        const struct command *command = &graphics->commands[index];
        (command->image ? paint : scroll)(&graphics->canvas, command);
    }
    drop_commands(graphics);
    graphics->flushed = true;
    if (graphics == bound)
        show_frame(&graphics->canvas, &graphics->object);
    return PP_OK;
}
ASYNCHRONOUS(flush, graphics_class, 1)

// (graphics, float scale). A frame has the canvas's own pixels, whatever the scale.
static union guest_slot set_scale(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    bool good = graphics && arguments[1].f32 > 0;
    if (good)
        graphics->scale = arguments[1].f32;
    return slot_i32(good);
}

// (graphics)
static union guest_slot get_scale(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct graphics *graphics = object_find(arguments[0].i32, &graphics_class);
    return slot_f32(graphics ? graphics->scale : 0);
}

// (graphics, float scale, *origin, *translation). Like the scale, it only placed the canvas on
// the page.
static union guest_slot set_layer_transform(const union guest_slot *arguments)
{
    return slot_i32(is_graphics(arguments).i32 && arguments[1].f32 > 0);
}

// (instance, graphics or 0)
static union guest_slot bind_graphics(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct graphics *graphics = object_find(arguments[1].i32, &graphics_class);
    if (arguments[0].i32 != THE_INSTANCE || (arguments[1].i32 && !graphics))
        return slot_i32(false);
    if (graphics != bound) {
        object_release(bound);
        bound = graphics ? object_hold(graphics) : NULL;
        if (bound && bound->flushed)
            show_frame(&bound->canvas, &bound->object);
    }
    return slot_i32(true);
}

static irt_function *const graphics_2d[] = {
    create,           is_graphics, describe,  paint_image_data, scroll_area,
    replace_contents, flush_call,  set_scale, get_scale,        set_layer_transform};
// The second is IsFullFrame.
static irt_function *const instance[] = {bind_graphics, always_zero};

const struct irt_interface pepper_graphics[] = {
    {"PPB_Graphics2D;1.0", graphics_2d, 7},
    {"PPB_Graphics2D;1.1", graphics_2d, 9},
    {"PPB_Graphics2D;1.2", graphics_2d, COUNT_OF(graphics_2d)},
    {"PPB_Instance;1.0", instance, COUNT_OF(instance)},
    {0},
};

// PPB_ImageData.
#include "irt/pepper/image.h"

#include "irt/pepper/heap.h"
#include "protocol/pepper.h"

#include <string.h>

// Chrome gave the pixels of a finished frame to the next image like it, uncleared unless asked.
// Modules count on that to draw over what they drew before, and it saves a mapping for each frame.
static struct image spare;

static void destroy_image(void *object)
{
    const struct image *image = object;
    const struct image *unwanted = image->is_frame ? &spare : image;
    heap_free(unwanted->address, image_bytes(unwanted->size));
    if (image->is_frame)
        spare = *image;
}

// Returns 0 if there is no room.
static uint32_t allocate_pixels(enum pixel_format format, struct pp_size size, bool clear)
{
    if (spare.format != format || memcmp(&spare.size, &size, sizeof size) != 0)
        return heap_allocate(image_bytes(size));
    uint32_t address = spare.address;
    spare = (struct image){0};
    if (clear)
        memset(must_write(address, image_bytes(size)), 0, image_bytes(size));
    return address;
}

const struct object_class image_class = {.size = sizeof(struct image), .destroy = destroy_image};

bool read_image_size(uint32_t address, struct pp_size *size)
{
    copy_from_guest(address, size, sizeof *size);
    return size->width > 0 && size->height > 0 && (uint32_t)size->width <= PEPPER_MAX_SIDE &&
           (uint32_t)size->height <= PEPPER_MAX_SIDE;
}

static union guest_slot get_native_format(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_i32(FORMAT_BGRA);
}

// (format)
static union guest_slot is_format_supported(const union guest_slot *arguments)
{
    return slot_i32(arguments[0].i32 <= FORMAT_RGBA);
}

// (instance, format, *size, whether to clear it)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct pp_size size;
    uint32_t address;
    if (arguments[0].i32 != THE_INSTANCE || arguments[1].i32 > FORMAT_RGBA ||
        !read_image_size(arguments[2].i32, &size) ||
        !(address = allocate_pixels(arguments[1].i32, size, arguments[3].i32)))
        return slot_i32(0);
    struct image *image = object_new(&image_class);
    image->format = arguments[1].i32;
    image->size = size;
    image->address = address;
    return object_give(image);
}

// (image)
static union guest_slot is_image(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &image_class);
}

// (image, *description)
static union guest_slot describe(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct image *image = object_find(arguments[0].i32, &image_class);
    struct description {
        uint32_t format;
        struct pp_size size;
        int32_t stride;
    } description = {0};
    if (image)
        description = (struct description){image->format, image->size,
                                           image->size.width * (int32_t)sizeof(uint32_t)};
    copy_to_guest(arguments[1].i32, &description, sizeof description);
    return slot_i32(image != NULL);
}

// (image)
static union guest_slot map(const union guest_slot *arguments)
{
    HOLD_LOCK;
    const struct image *image = object_find(arguments[0].i32, &image_class);
    return slot_i32(image ? image->address : 0);
}

// An image stays mapped for as long as it lives.
static irt_function *const image_data[] = {
    get_native_format, is_format_supported, create, is_image, describe, map, always_zero};

const struct irt_interface pepper_image[] = {
    {"PPB_ImageData;1.0", image_data, COUNT_OF(image_data)},
    {0},
};

// PPB_ImageData: pixels in guest memory.
#include "irt/pepper/image.h"

#include "irt/pepper/function.h"

#include <string.h>

// The last image that was shown as a frame and then released. Chrome gave its pixels to the next
// image of the same size and format, and cleared them only if asked. Modules count on that to draw
// over what they drew before, and it saves making a mapping for each frame.
static struct image spare;

static void free_pixels(const struct image *image)
{
    heap_free(image->address, image_bytes(image->size));
}

static void destroy_image(void *object)
{
    const struct image *image = object;
    if (image->is_frame) {
        free_pixels(&spare);
        spare = *image;
    } else {
        free_pixels(image);
    }
}

const struct object_class image_class = {.size = sizeof(struct image), .destroy = destroy_image};

// Returns 0 if there is no room.
static guest_address allocate_pixels(enum pixel_format format, struct pp_size size, bool clear)
{
    if (spare.format != format || !sizes_are_equal(spare.size, size))
        return heap_allocate(image_bytes(size));
    guest_address address = spare.address;
    spare = (struct image){0};
    if (clear)
        memset(must_write(address, image_bytes(size)), 0, image_bytes(size));
    return address;
}

static bool is_format(enum pixel_format format)
{
    return format == FORMAT_BGRA || format == FORMAT_RGBA;
}

static IRT_FUNCTION(enum pixel_format, get_native_format)
{
    return FORMAT_BGRA;
}

static IRT_FUNCTION(bool, is_format_supported, enum pixel_format format)
{
    return is_format(format);
}

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance, enum pixel_format format,
                       struct pp_size size, bool clear)
{
    if (instance != THE_INSTANCE || !is_format(format) || !is_image_size(size))
        return 0;
    guest_address address = allocate_pixels(format, size, clear);
    if (!address)
        return 0;
    struct image *image = object_new(&image_class);
    image->format = format;
    image->size = size;
    image->address = address;
    return object_give(image);
}

static PEPPER_FUNCTION(bool, is_image, struct image *image)
{
    return image != NULL;
}

static PEPPER_FUNCTION(bool, describe, struct image *image, guest_address result)
{
    struct description {
        uint32_t format;
        struct pp_size size;
        int32_t stride;
    } description = {0};
    if (image)
        description = (struct description){image->format, image->size,
                                           image->size.width * (int32_t)sizeof(uint32_t)};
    copy_to_guest(result, &description, sizeof description);
    return image != NULL;
}

static PEPPER_FUNCTION(guest_address, map, struct image *image)
{
    return image ? image->address : 0;
}

// The last is Unmap, which has nothing to do: an image stays mapped for as long as it lives.
static irt_function *const image_data[] = {
    get_native_format, is_format_supported, create, is_image, describe, map, always_zero};

const struct irt_interface pepper_image[] = {
    {"PPB_ImageData;1.0", image_data, COUNT_OF(image_data)},
    {0},
};

// PPB_View.
#include "irt/pepper/view.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/objects.h"
#include "sandbox/control.h"

static const struct object_class view_class = {.size = sizeof(struct object)};

struct pp_rect view_rect(void)
{
    const struct pepper_settings *settings = &control_settings()->pepper;
    return (struct pp_rect){.width = (int32_t)settings->width, .height = (int32_t)settings->height};
}

uint32_t view_resource(void)
{
    static struct object *view;
    if (!view)
        view = object_new(&view_class);
    return view->id;
}

// (view)
static union guest_slot is_view(const union guest_slot *arguments)
{
    return object_is(arguments[0].i32, &view_class);
}

// From (view, *result).
static union guest_slot give(const union guest_slot *arguments, const void *data, size_t size)
{
    bool good = is_view(arguments).i32 && arguments[1].i32;
    if (good)
        copy_to_guest(arguments[1].i32, data, size);
    return slot_i32(good);
}

static union guest_slot get_rect(const union guest_slot *arguments)
{
    struct pp_rect rect = view_rect();
    return give(arguments, &rect, sizeof rect);
}

static union guest_slot get_scroll_offset(const union guest_slot *arguments)
{
    return give(arguments, &(struct pp_point){0}, sizeof(struct pp_point));
}

// (view)
static union guest_slot get_scale(const union guest_slot *arguments)
{
    return slot_f32(is_view(arguments).i32 ? 1 : 0);
}

static irt_function *const view[] = {
    is_view,           get_rect,
    always_zero, // IsFullscreen
    is_view,     // IsVisible
    is_view,     // IsPageVisible
    get_rect,    // GetClipRect
    get_scale,   // of the device
    get_scale,   // of CSS
    get_scroll_offset,
};

const struct irt_interface pepper_view[] = {
    {"PPB_View;1.0", view, 6},
    {"PPB_View;1.1", view, 8},
    {"PPB_View;1.2", view, COUNT_OF(view)},
    {0},
};

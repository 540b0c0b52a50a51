// PPB_View.
#include "irt/pepper/view.h"

#include "irt/pepper/function.h"
#include "sandbox/control.h"

struct view {
    struct object object;
};

const struct object_class view_class = {.size = sizeof(struct view)};

struct pp_rect view_rect(void)
{
    const struct pepper_settings *settings = &control_settings()->pepper;
    return (struct pp_rect){.width = (int32_t)settings->width, .height = (int32_t)settings->height};
}

pp_resource view_resource(void)
{
    static struct object *view;
    if (!view)
        view = object_new(&view_class);
    return view->id;
}

static PEPPER_FUNCTION(bool, is_view, struct view *view)
{
    return view != NULL;
}

static PEPPER_FUNCTION(bool, get_rect, struct view *view, guest_address result)
{
    if (!view || !result)
        return false;
    struct pp_rect rect = view_rect();
    copy_to_guest(result, &rect, sizeof rect);
    return true;
}

static PEPPER_FUNCTION(bool, get_scroll_offset, struct view *view, guest_address result)
{
    if (!view || !result)
        return false;
    copy_to_guest(result, &(struct pp_point){0}, sizeof(struct pp_point));
    return true;
}

static PEPPER_FUNCTION(float, get_scale, struct view *view)
{
    return view ? 1 : 0;
}

static irt_function *const functions[] = {
    is_view,           get_rect,
    always_zero, // IsFullscreen
    is_view,     // IsVisible
    is_view,     // IsPageVisible
    get_rect,    // GetClipRect
    get_scale,   // GetDeviceScale
    get_scale,   // GetCSSScale
    get_scroll_offset,
};

const struct irt_interface pepper_view[] = {
    {"PPB_View;1.0", functions, 6},
    {"PPB_View;1.1", functions, 8},
    {"PPB_View;1.2", functions, COUNT_OF(functions)},
    {0},
};

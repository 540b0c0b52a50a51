// PPB_View and PPB_Fullscreen.
#include "irt/pepper/view.h"

#include "irt/pepper/function.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/player.h"

// How things were at one moment. A module can keep it, and compare it with a later one.
struct view {
    struct object object;
    pnacl_view state;
};

const struct object_class view_class = {.size = sizeof(struct view)};

static struct view *current; // a reference
static struct view_listener listener;
static bool is_focused, is_changing_screen;

struct pp_size view_size(void)
{
    return (struct pp_size){(int32_t)current->state.width, (int32_t)current->state.height};
}

static struct pp_rect rect_of(const pnacl_view *state)
{
    return (struct pp_rect){state->left, state->top, (int32_t)state->width, (int32_t)state->height};
}

// The part that can be seen, from the view's own corner.
static struct pp_rect clip_of(const pnacl_view *state)
{
    if (state->is_hidden)
        return (struct pp_rect){0};
    return (struct pp_rect){0, 0, (int32_t)state->width, (int32_t)state->height};
}

static void tell_view(const struct task *task)
{
    const struct view *view = task->object;
    if (!listener.is_version_1_0) {
        CALL_UNLOCKED(listener.did_change_view, slot_i32(THE_INSTANCE), slot_i32(view->object.id));
        return;
    }
    struct pp_rect rect = rect_of(&view->state), clip = clip_of(&view->state);
    CALL_UNLOCKED(listener.did_change_view, slot_i32(THE_INSTANCE),
                  slot_i32(guest_stack_push(&rect, sizeof rect)),
                  slot_i32(guest_stack_push(&clip, sizeof clip)));
}

static void tell_focus(const struct task *task)
{
    CALL_UNLOCKED(listener.did_change_focus, slot_i32(THE_INSTANCE), slot_signed_i32(task->result));
}

static void announce_view(void)
{
    if (listener.did_change_view)
        loop_post(main_loop(), (struct task){.run = tell_view, .object = object_hold(current)}, 0);
}

static void announce_focus(void)
{
    if (listener.did_change_focus)
        loop_post(main_loop(), (struct task){.run = tell_focus, .result = is_focused}, 0);
}

void view_announce_to(struct view_listener given)
{
    listener = given;
    announce_view();
    if (is_focused)
        announce_focus();
}

static bool look_alike(const pnacl_view *first, const pnacl_view *second)
{
    return first->width == second->width && first->height == second->height &&
           first->left == second->left && first->top == second->top &&
           first->scale == second->scale && first->is_fullscreen == second->is_fullscreen &&
           first->is_hidden == second->is_hidden && first->is_page_hidden == second->is_page_hidden;
}

void view_change(const pnacl_view *given)
{
    struct view *view = object_new(&view_class);
    view->state = *given;
    if (view->state.scale == 0)
        view->state.scale = 1;
    bool is_news = !current || !look_alike(&current->state, &view->state);
    object_release(current);
    current = view;
    is_changing_screen = false;
    if (is_news)
        announce_view();
}

void view_set_focus(bool has_focus)
{
    if (has_focus == is_focused)
        return;
    is_focused = has_focus;
    announce_focus();
}

static PEPPER_FUNCTION(bool, is_view, struct view *view)
{
    return view != NULL;
}

static bool give_rect(struct pp_rect rect, guest_address result)
{
    copy_to_guest(result, &rect, sizeof rect);
    return true;
}

static PEPPER_FUNCTION(bool, get_rect, struct view *view, guest_address result)
{
    return view && result ? give_rect(rect_of(&view->state), result) : false;
}

static PEPPER_FUNCTION(bool, get_clip, struct view *view, guest_address result)
{
    return view && result ? give_rect(clip_of(&view->state), result) : false;
}

static PEPPER_FUNCTION(bool, view_is_fullscreen, struct view *view)
{
    return view && view->state.is_fullscreen;
}

static PEPPER_FUNCTION(bool, is_visible, struct view *view)
{
    return view && !view->state.is_page_hidden && !view->state.is_hidden && view->state.width > 0 &&
           view->state.height > 0;
}

static PEPPER_FUNCTION(bool, is_page_visible, struct view *view)
{
    return view && !view->state.is_page_hidden;
}

static PEPPER_FUNCTION(float, get_device_scale, struct view *view)
{
    return view ? view->state.scale : 0;
}

static PEPPER_FUNCTION(float, get_css_scale, struct view *view)
{
    return view ? 1 : 0;
}

static PEPPER_FUNCTION(bool, get_scroll_offset, struct view *view, guest_address result)
{
    if (!view || !result)
        return false;
    copy_to_guest(result, &(struct pp_point){0}, sizeof(struct pp_point));
    return true;
}

static PEPPER_FUNCTION(bool, is_fullscreen, pp_instance instance)
{
    return instance == THE_INSTANCE && current->state.is_fullscreen;
}

static void switch_screen(const struct task *task)
{
    pnacl_view state = current->state;
    state.is_fullscreen = task->result != 0;
    view_change(&state);
}

// It only asks. The module learns of the change from its next view.
static PEPPER_FUNCTION(bool, set_fullscreen, pp_instance instance, bool is_wanted)
{
    if (instance != THE_INSTANCE || is_changing_screen || is_wanted == current->state.is_fullscreen)
        return false;
    is_changing_screen = true;
    if (!player_request(PNACL_REQUEST_FULLSCREEN, is_wanted))
        loop_post(main_loop(), (struct task){.run = switch_screen, .result = is_wanted}, 0);
    return true;
}

static PEPPER_FUNCTION(bool, get_screen_size, pp_instance instance, guest_address result)
{
    if (instance != THE_INSTANCE)
        return false;
    const pnacl_view *state = &current->state;
    struct pp_size size = {(int32_t)state->screen_width, (int32_t)state->screen_height};
    if (size.width == 0 || size.height == 0)
        size = view_size();
    copy_to_guest(result, &size, sizeof size);
    return true;
}

static irt_function *const view_functions[] = {
    is_view,  get_rect,         view_is_fullscreen, is_visible,       is_page_visible,
    get_clip, get_device_scale, get_css_scale,      get_scroll_offset};
static irt_function *const fullscreen[] = {is_fullscreen, set_fullscreen, get_screen_size};

const struct irt_interface pepper_view[] = {
    {"PPB_View;1.0", view_functions, 6},
    {"PPB_View;1.1", view_functions, 8},
    {"PPB_View;1.2", view_functions, COUNT_OF(view_functions)},
    {"PPB_Fullscreen;1.0", fullscreen, COUNT_OF(fullscreen)},
    {0},
};

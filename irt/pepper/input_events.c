// PPB_InputEvent, and the interfaces of the kinds of event.
#include "irt/pepper/input_events.h"

#include "irt/pepper/function.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/module.h"
#include "irt/pepper/player.h"

#define INPUT_CLASS_IME 16U // the one class that is not a pnacl_input_class
#define ALL_CLASSES 0x1fU

static uint32_t wanted_classes;

static void destroy_event(void *object)
{
    struct input_event *event = object;
    value_release(event->text);
    value_release(event->code);
    for (size_t list = 0; list < TOUCH_LIST_COUNT; list++)
        record_free(event->touches[list].points);
    record_free(event->segment_offsets);
}

const struct object_class input_event_class = {.size = sizeof(struct input_event),
                                               .destroy = destroy_event};

struct input_event *input_event_new(enum input_type type, double time, uint32_t modifiers)
{
    struct input_event *event = object_new(&input_event_class);
    event->type = type;
    event->time = time;
    event->modifiers = modifiers;
    event->button = -1;
    event->target_segment = -1;
    return event;
}

void input_event_add_touch(struct input_event *event, enum touch_list list,
                           struct pp_touch_point point)
{
    struct touches *touches = &event->touches[list];
    touches->points =
        record_make_room(touches->points, touches->count, &touches->capacity, sizeof point);
    touches->points[touches->count++] = point;
}

// Zero for a number that is no type.
static uint32_t class_of(int32_t type)
{
    switch (type) {
    case INPUT_MOUSE_DOWN ... INPUT_MOUSE_LEAVE:
    case INPUT_CONTEXT_MENU: return PNACL_INPUT_MOUSE;
    case INPUT_WHEEL: return PNACL_INPUT_WHEEL;
    case INPUT_RAW_KEY_DOWN ... INPUT_CHARACTER: return PNACL_INPUT_KEYBOARD;
    case INPUT_COMPOSITION_START ... INPUT_COMPOSED_TEXT: return INPUT_CLASS_IME;
    case INPUT_TOUCH_START ... INPUT_TOUCH_CANCEL: return PNACL_INPUT_TOUCH;
    default: return 0;
    }
}

// The handler's result told Chrome whether a filtered event should go on to the page. Here no
// event goes on, so filtering is the same as asking.
void input_event_deliver(struct input_event *event)
{
    static pp_function handler;
    if (!(wanted_classes & class_of(event->type)))
        return;
    if (!handler)
        module_interface("PPP_InputEvent;0.1", &handler, sizeof handler);
    if (handler)
        CALL_UNLOCKED(handler, slot_i32(THE_INSTANCE), slot_i32(event->object.id));
}

bool input_events_were_requested(void)
{
    return wanted_classes != 0;
}

static void want_classes(uint32_t classes)
{
    if (classes != wanted_classes)
        player_request(PNACL_REQUEST_INPUT, (int32_t)classes);
    wanted_classes = classes;
}

// The classes that exist are granted even if the call fails for others.
static PEPPER_FUNCTION(int32_t, request_events, pp_instance instance, uint32_t classes)
{
    if (instance != THE_INSTANCE)
        return PP_BAD_ARGUMENT;
    want_classes(wanted_classes | (classes & ALL_CLASSES));
    return classes & ~ALL_CLASSES ? PP_NOT_SUPPORTED : PP_OK;
}

static PEPPER_FUNCTION(void, clear_request, pp_instance instance, uint32_t classes)
{
    if (instance == THE_INSTANCE)
        want_classes(wanted_classes & ~classes);
}

// What a resource that is not an event reads as.
static const struct input_event *or_blank(const struct input_event *event)
{
    static const struct input_event blank = {
        .type = INPUT_UNDEFINED, .button = -1, .target_segment = -1};
    return event ? event : &blank;
}

#define GETTER(result, name, field)                                                                \
    static PEPPER_FUNCTION(result, name, struct input_event *event)                                \
    {                                                                                              \
        return or_blank(event)->field;                                                             \
    }

GETTER(int32_t, get_type, type)
GETTER(double, get_time, time)
GETTER(uint32_t, get_modifiers, modifiers)
GETTER(int32_t, get_button, button)
GETTER(int32_t, get_clicks, clicks)
GETTER(struct pp_point, get_position, position)
GETTER(struct pp_point, get_movement, movement)
GETTER(struct pp_float_point, get_delta, delta)
GETTER(struct pp_float_point, get_ticks, ticks)
GETTER(bool, get_by_page, by_page)
GETTER(uint32_t, get_key_code, key_code)
GETTER(uint32_t, get_segment_count, segment_count)
GETTER(int32_t, get_target_segment, target_segment)

#define CLASS_TEST(name, classes)                                                                  \
    static PEPPER_FUNCTION(bool, name, struct input_event *event)                                  \
    {                                                                                              \
        return (class_of(or_blank(event)->type) & (classes)) != 0;                                 \
    }

CLASS_TEST(is_event, ALL_CLASSES)
CLASS_TEST(is_mouse_event, PNACL_INPUT_MOUSE)
CLASS_TEST(is_wheel_event, PNACL_INPUT_WHEEL)
CLASS_TEST(is_key_event, PNACL_INPUT_KEYBOARD)
CLASS_TEST(is_touch_event, PNACL_INPUT_TOUCH)
CLASS_TEST(is_ime_event, INPUT_CLASS_IME)

static struct value string_or_empty(struct value value)
{
    return value.type == VAR_STRING ? value_hold(value) : string_from("");
}

static PEPPER_FUNCTION(struct value, get_text, struct input_event *event)
{
    return event ? string_or_empty(event->text) : UNDEFINED_VALUE;
}

static PEPPER_FUNCTION(struct value, get_code, struct input_event *event)
{
    return event ? string_or_empty(event->code) : UNDEFINED_VALUE;
}

// Null unless the type is of that class.
static struct input_event *create(pp_instance instance, uint32_t class, int32_t type, double time,
                                  uint32_t modifiers)
{
    if (instance != THE_INSTANCE || class_of(type) != class || type == INPUT_CONTEXT_MENU)
        return NULL;
    return input_event_new(type, time, modifiers);
}

static PEPPER_FUNCTION(pp_resource, create_mouse, pp_instance instance, int32_t type, double time,
                       uint32_t modifiers, int32_t button, struct pp_point position, int32_t clicks,
                       guest_address movement_or_null)
{
    struct input_event *event = create(instance, PNACL_INPUT_MOUSE, type, time, modifiers);
    if (!event)
        return 0;
    event->button = button;
    event->position = position;
    event->clicks = clicks;
    if (movement_or_null) // version 1.0 has no such parameter
        copy_from_guest(movement_or_null, &event->movement, sizeof event->movement);
    return object_give(event);
}

static PEPPER_FUNCTION(pp_resource, create_wheel, pp_instance instance, double time,
                       uint32_t modifiers, struct pp_float_point delta, struct pp_float_point ticks,
                       bool by_page)
{
    struct input_event *event = create(instance, PNACL_INPUT_WHEEL, INPUT_WHEEL, time, modifiers);
    if (!event)
        return 0;
    event->delta = delta;
    event->ticks = ticks;
    event->by_page = by_page;
    return object_give(event);
}

static PEPPER_FUNCTION(pp_resource, create_key, pp_instance instance, int32_t type, double time,
                       uint32_t modifiers, uint32_t key_code, struct string *text,
                       guest_address code_or_null)
{
    struct input_event *event = create(instance, PNACL_INPUT_KEYBOARD, type, time, modifiers);
    if (!event)
        return 0;
    event->key_code = key_code;
    event->text = value_of_object(object_hold(text));
    if (code_or_null) // version 1.0 has no such parameter
        event->code = value_of_object(object_hold(var_object(code_or_null, VAR_STRING)));
    return object_give(event);
}

static PEPPER_FUNCTION(pp_resource, create_touch, pp_instance instance, int32_t type, double time,
                       uint32_t modifiers)
{
    return object_give(create(instance, PNACL_INPUT_TOUCH, type, time, modifiers));
}

static PEPPER_FUNCTION(void, add_touch, struct input_event *event, uint32_t list,
                       guest_address address)
{
    struct pp_touch_point point;
    copy_from_guest(address, &point, sizeof point);
    if (event && list < TOUCH_LIST_COUNT)
        input_event_add_touch(event, list, point);
}

static struct touches touches_of(const struct input_event *event, uint32_t list)
{
    return event && list < TOUCH_LIST_COUNT ? event->touches[list] : (struct touches){0};
}

static PEPPER_FUNCTION(uint32_t, count_touches, struct input_event *event, uint32_t list)
{
    return (uint32_t)touches_of(event, list).count;
}

static PEPPER_FUNCTION(struct pp_touch_point, touch_at, struct input_event *event, uint32_t list,
                       uint32_t index)
{
    struct touches touches = touches_of(event, list);
    return index < touches.count ? touches.points[index] : (struct pp_touch_point){0};
}

static PEPPER_FUNCTION(struct pp_touch_point, touch_with_id, struct input_event *event,
                       uint32_t list, uint32_t id)
{
    struct touches touches = touches_of(event, list);
    for (size_t index = 0; index < touches.count; index++)
        if (touches.points[index].id == id)
            return touches.points[index];
    return (struct pp_touch_point){0};
}

// Only a pen has a tilt.
static PEPPER_FUNCTION(struct pp_float_point, no_tilt)
{
    return (struct pp_float_point){0};
}

static PEPPER_FUNCTION(pp_resource, create_ime, pp_instance instance, int32_t type, double time,
                       struct string *text, uint32_t segment_count, guest_address offsets,
                       int32_t target_segment, uint32_t selection_start, uint32_t selection_end)
{
    struct input_event *event = create(instance, INPUT_CLASS_IME, type, time, 0);
    if (!event)
        return 0;
    event->text = value_of_object(object_hold(text));
    event->target_segment = target_segment;
    event->selection_start = selection_start;
    event->selection_end = selection_end;
    if (segment_count > 0) {
        uint64_t size = ((uint64_t)segment_count + 1) * sizeof *event->segment_offsets;
        const void *given = must_read(offsets, size);
        event->segment_offsets = memcpy(record_new((size_t)size), given, (size_t)size);
        event->segment_count = segment_count;
    }
    return object_give(event);
}

static PEPPER_FUNCTION(uint32_t, get_segment_offset, struct input_event *event, uint32_t index)
{
    bool exists = event && event->segment_offsets && index <= event->segment_count;
    return exists ? event->segment_offsets[index] : 0;
}

static PEPPER_FUNCTION(void, get_selection, struct input_event *event, guest_address start_or_null,
                       guest_address end_or_null)
{
    if (start_or_null)
        copy_to_guest(start_or_null, &or_blank(event)->selection_start, sizeof(uint32_t));
    if (end_or_null)
        copy_to_guest(end_or_null, &or_blank(event)->selection_end, sizeof(uint32_t));
}

static irt_function *const events[] = {request_events, request_events, clear_request, is_event,
                                       get_type,       get_time,       get_modifiers};
static irt_function *const mouse[] = {create_mouse, is_mouse_event, get_button,
                                      get_position, get_clicks,     get_movement};
static irt_function *const wheel[] = {create_wheel, is_wheel_event, get_delta, get_ticks,
                                      get_by_page};
static irt_function *const keyboard[] = {create_key, is_key_event, get_key_code, get_text,
                                         get_code};
static irt_function *const touch[] = {create_touch, add_touch,     is_touch_event, count_touches,
                                      touch_at,     touch_with_id, no_tilt,        no_tilt};
static irt_function *const ime[] = {create_ime,        is_ime_event,       get_text,
                                    get_segment_count, get_segment_offset, get_target_segment,
                                    get_selection};

const struct irt_interface pepper_input_events[] = {
    {"PPB_InputEvent;1.0", events, COUNT_OF(events)},
    {"PPB_MouseInputEvent;1.0", mouse, 5},
    {"PPB_MouseInputEvent;1.1", mouse, COUNT_OF(mouse)},
    {"PPB_WheelInputEvent;1.0", wheel, COUNT_OF(wheel)},
    {"PPB_KeyboardInputEvent;1.0", keyboard, 4},
    {"PPB_KeyboardInputEvent;1.2", keyboard, COUNT_OF(keyboard)},
    {"PPB_TouchInputEvent;1.0", touch, 6},
    {"PPB_TouchInputEvent;1.4", touch, COUNT_OF(touch)},
    {"PPB_IMEInputEvent;1.0", ime, COUNT_OF(ime)},
    {0},
};

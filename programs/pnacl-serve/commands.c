#include "programs/pnacl-serve/commands.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define LONGEST_SIDE 16384
#define FAR 1e9 // further than any real position or distance

// These are the names of the page's own events, where it has such a one.
static const char *const event_names[] = {
    [PNACL_EVENT_MOUSE_DOWN] = "mousedown",
    [PNACL_EVENT_MOUSE_UP] = "mouseup",
    [PNACL_EVENT_MOUSE_MOVE] = "mousemove",
    [PNACL_EVENT_MOUSE_ENTER] = "mouseenter",
    [PNACL_EVENT_MOUSE_LEAVE] = "mouseleave",
    [PNACL_EVENT_CONTEXT_MENU] = "contextmenu",
    [PNACL_EVENT_WHEEL] = "wheel",
    [PNACL_EVENT_KEY_DOWN] = "keydown",
    [PNACL_EVENT_KEY_UP] = "keyup",
    [PNACL_EVENT_CHARACTER] = "keypress",
    [PNACL_EVENT_TOUCH_START] = "touchstart",
    [PNACL_EVENT_TOUCH_MOVE] = "touchmove",
    [PNACL_EVENT_TOUCH_END] = "touchend",
    [PNACL_EVENT_TOUCH_CANCEL] = "touchcancel",
    [PNACL_EVENT_GAMEPAD] = "gamepad",
    [PNACL_EVENT_VIEW] = "view",
    [PNACL_EVENT_FOCUS] = "focus",
    [PNACL_EVENT_POINTER_LOCK] = "lock",
};

// A member that is missing, or of another type, counts as 0, false or "".

static double within(const json_t *value, double least, double most)
{
    double number = json_number_value(value);
    if (number < least)
        return least;
    return number > most ? most : number;
}

static uint32_t count_at(const json_t *object, const char *key, uint32_t most)
{
    return (uint32_t)within(json_object_get(object, key), 0, most);
}

static int32_t integer_at(const json_t *object, const char *key)
{
    return (int32_t)within(json_object_get(object, key), -FAR, FAR);
}

static float real_at(const json_t *object, const char *key)
{
    return (float)within(json_object_get(object, key), -FAR, FAR);
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void copy_text_at(const json_t *object, const char *key, char *target, size_t capacity)
{
    const char *text = text_at(object, key);
    text_copy_printable(target, capacity, text, strlen(text));
}

// Returns how many it copied.
static uint8_t copy_reals_at(const json_t *object, const char *key, float *target, uint8_t most)
{
    const json_t *array = json_object_get(object, key);
    uint8_t count = 0;
    for (; count < most && count < json_array_size(array); count++)
        target[count] = (float)within(json_array_get(array, count), -1, 1);
    return count;
}

bool command_is(const json_t *command, const char *kind)
{
    return strcmp(text_at(command, "kind"), kind) == 0;
}

pnacl_view view_from_json(const json_t *view)
{
    return (pnacl_view){.width = count_at(view, "width", LONGEST_SIDE),
                        .height = count_at(view, "height", LONGEST_SIDE),
                        .left = integer_at(view, "left"),
                        .top = integer_at(view, "top"),
                        .scale = (float)within(json_object_get(view, "scale"), 0.125, 16),
                        .is_fullscreen = flag_at(view, "isFullscreen"),
                        .is_hidden = flag_at(view, "isHidden"),
                        .is_page_hidden = flag_at(view, "isPageHidden"),
                        .screen_width = count_at(view, "screenWidth", LONGEST_SIDE),
                        .screen_height = count_at(view, "screenHeight", LONGEST_SIDE)};
}

static void read_mouse(const json_t *command, pnacl_event *event)
{
    event->mouse.x = integer_at(command, "x");
    event->mouse.y = integer_at(command, "y");
    event->mouse.movement_x = integer_at(command, "movementX");
    event->mouse.movement_y = integer_at(command, "movementY");
    event->mouse.button = count_at(command, "button", PNACL_RIGHT_BUTTON);
    event->mouse.clicks = integer_at(command, "clicks");
}

static void read_wheel(const json_t *command, pnacl_event *event)
{
    event->wheel.delta_x = real_at(command, "x");
    event->wheel.delta_y = real_at(command, "y");
    event->wheel.ticks_x = real_at(command, "ticksX");
    event->wheel.ticks_y = real_at(command, "ticksY");
    event->wheel.by_page = flag_at(command, "byPage");
}

static void read_key(const json_t *command, pnacl_event *event)
{
    event->key.key_code = count_at(command, "keyCode", UINT16_MAX);
    copy_text_at(command, "code", event->key.code, sizeof event->key.code);
}

static void read_touch(const json_t *command, pnacl_event *event)
{
    event->touch.id = count_at(command, "id", UINT32_MAX);
    event->touch.x = real_at(command, "x");
    event->touch.y = real_at(command, "y");
    event->touch.radius_x = real_at(command, "radiusX");
    event->touch.radius_y = real_at(command, "radiusY");
    event->touch.angle = real_at(command, "angle");
    event->touch.pressure = real_at(command, "pressure");
}

static void read_gamepad(const json_t *command, pnacl_event *event)
{
    event->gamepad.index = count_at(command, "index", 3);
    event->gamepad.is_connected = flag_at(command, "isConnected");
    event->gamepad.axis_count =
        copy_reals_at(command, "axes", event->gamepad.axes, COUNT_OF(event->gamepad.axes));
    event->gamepad.button_count =
        copy_reals_at(command, "buttons", event->gamepad.buttons, COUNT_OF(event->gamepad.buttons));
    copy_text_at(command, "name", event->gamepad.name, sizeof event->gamepad.name);
}

bool event_from_command(const json_t *command, pnacl_event *event)
{
    memset(event, 0, sizeof *event);
    for (unsigned kind = 0; kind < COUNT_OF(event_names); kind++)
        if (event_names[kind] && command_is(command, event_names[kind]))
            event->kind = kind;
    event->modifiers = count_at(command, "modifiers", 2 * PNACL_RIGHT_KEY - 1);
    switch (event->kind) {
    case PNACL_EVENT_MOUSE_DOWN ... PNACL_EVENT_CONTEXT_MENU: read_mouse(command, event); break;
    case PNACL_EVENT_WHEEL: read_wheel(command, event); break;
    case PNACL_EVENT_KEY_DOWN:
    case PNACL_EVENT_KEY_UP: read_key(command, event); break;
    case PNACL_EVENT_CHARACTER: event->character = count_at(command, "character", 0x10ffff); break;
    case PNACL_EVENT_TOUCH_START ... PNACL_EVENT_TOUCH_CANCEL: read_touch(command, event); break;
    case PNACL_EVENT_GAMEPAD: read_gamepad(command, event); break;
    case PNACL_EVENT_VIEW: event->view = view_from_json(command); break;
    case PNACL_EVENT_FOCUS:
    case PNACL_EVENT_POINTER_LOCK: event->on = flag_at(command, "on"); break;
    default: return false;
    }
    return true;
}

const char **attributes_from_command(const json_t *command)
{
    const json_t *given = json_object_get(command, "attributes");
    const char **attributes = allocate(json_array_size(given) + 1, sizeof *attributes);
    for (size_t index = 0, count = 0; index < json_array_size(given); index++) {
        const char *text = json_string_value(json_array_get(given, index));
        if (text && strcspn(text, "=") > 0)
            attributes[count++] = text;
    }
    return attributes;
}

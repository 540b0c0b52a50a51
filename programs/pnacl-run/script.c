// A line says what the user did, such as pressing a key. This adds what a browser would have: the
// character that follows the key, the modifiers that are held, and how far the mouse has moved.
#include "programs/pnacl-run/script.h"

#include "base/common.h"
#include "base/text.h"
#include "programs/pnacl-run/keys.h"
#include "programs/pnacl-run/mouse.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define BYTE_ORDER_MARK "\uFEFF"
#define FARTHEST 1e6 // of any number but a frame's
#define LARGEST_VIEW 16384
#define EVENT_LIMIT 500000
#define FINGER_LIMIT 16

struct reader {
    struct script *script;
    bool has_text_messages;
    json_t *fields; // of the line, without those that are dealt with
    struct error *error;
    uint32_t frame, key_modifiers;
    struct mouse mouse;
    struct finger {
        uint32_t id;
        float x, y;
    } fingers[FINGER_LIMIT]; // where the newest were last, with the very newest first
};

static void add(struct reader *reader, pnacl_event event)
{
    event.frame = reader->frame;
    event.modifiers |= reader->key_modifiers;
    ARRAY_PUSH(reader->script->events, event);
}

// Each take_ function removes a field from the line. If it is absent, the result is left as it is.

static bool take_real(struct reader *reader, const char *name, double least, double most,
                      double *result)
{
    const json_t *value = json_object_get(reader->fields, name);
    if (!value)
        return true;
    *result = json_number_value(value);
    if (!json_is_number(value) || *result < least || *result > most)
        return FAIL(reader->error, "\"%s\" must be a number from %.0f to %.0f", name, least, most);
    json_object_del(reader->fields, name);
    return true;
}

static bool take_float(struct reader *reader, const char *name, float *result)
{
    double number = *result;
    if (!take_real(reader, name, -FARTHEST, FARTHEST, &number))
        return false;
    *result = (float)number;
    return true;
}

static bool take_position(struct reader *reader, const char *name, int32_t *result)
{
    double number = *result;
    if (!take_real(reader, name, -FARTHEST, FARTHEST, &number))
        return false;
    *result = (int32_t)number;
    return true;
}

static bool take_count(struct reader *reader, const char *name, uint32_t most, uint32_t *result)
{
    double number = *result;
    if (!take_real(reader, name, 0, most, &number))
        return false;
    *result = (uint32_t)number;
    return *result == number ? true : FAIL(reader->error, "\"%s\" must be a whole number", name);
}

// The result is for free(). The field must be there.
static char *take_text(struct reader *reader, const char *name)
{
    const json_t *value = json_object_get(reader->fields, name);
    const char *text = json_string_value(value);
    if (!text || strlen(text) != json_string_length(value)) {
        error_set(reader->error, "it needs a string \"%s\", with no zero byte", name);
        return NULL;
    }
    char *copy = allocate_text("%s", text);
    json_object_del(reader->fields, name);
    return copy;
}

static bool take_list(struct reader *reader, const char *name, float *numbers, size_t capacity,
                      uint8_t *count)
{
    const json_t *list = json_object_get(reader->fields, name);
    bool is_good = !list || (json_is_array(list) && json_array_size(list) <= capacity);
    for (size_t index = 0; is_good && index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        is_good = json_is_number(item) && fabs(json_number_value(item)) <= 1;
        numbers[index] = is_good ? (float)json_number_value(item) : 0;
        *count = index < *count ? *count : (uint8_t)(index + 1);
    }
    json_object_del(reader->fields, name);
    return is_good ? true
                   : FAIL(reader->error, "\"%s\" must list up to %zu numbers from -1 to 1", name,
                          capacity);
}

static bool read_button(struct reader *reader, pnacl_event *event)
{
    uint32_t button = 0, clicks = 1;
    if (!take_count(reader, "button", 2, &button) || !take_count(reader, "clicks", 3, &clicks))
        return false;
    event->mouse.button = PNACL_LEFT_BUTTON + button;
    event->mouse.clicks = (int32_t)clicks;
    return true;
}

static bool read_mouse(struct reader *reader, pnacl_event event)
{
    bool has_button = event.kind == PNACL_EVENT_MOUSE_DOWN || event.kind == PNACL_EVENT_MOUSE_UP;
    event.mouse.x = reader->mouse.x;
    event.mouse.y = reader->mouse.y;
    if (!take_position(reader, "x", &event.mouse.x) || !take_position(reader, "y", &event.mouse.y))
        return false;
    if (has_button && !read_button(reader, &event))
        return false;
    mouse_follow(&reader->mouse, &event);
    if (!take_position(reader, "movementX", &event.mouse.movement_x) ||
        !take_position(reader, "movementY", &event.mouse.movement_y))
        return false;
    add(reader, event);
    return true;
}

static bool read_wheel(struct reader *reader, pnacl_event event)
{
    float right = 0, down = 0;
    if (!take_float(reader, "right", &right) || !take_float(reader, "down", &down))
        return false;
    event = wheel_event(0 - right, 0 - down);
    event.modifiers = reader->mouse.held;
    add(reader, event);
    return true;
}

static bool read_key(struct reader *reader, pnacl_event event)
{
    AUTO_FREE char *name = take_text(reader, "key");
    if (!name)
        return false;
    bool is_character = strlen(name) == 1;
    const struct key *key = is_character ? key_that_types((uint8_t)name[0]) : key_with_code(name);
    if (!key)
        return FAIL(reader->error,
                    "there is no key \"%s\"; give an ASCII character, or a code such as "
                    "ArrowLeft, Space or ShiftLeft",
                    text_excerpt(name).text);
    if (event.kind == PNACL_EVENT_KEY_DOWN)
        reader->key_modifiers |= key_modifier(key);
    else
        reader->key_modifiers &= ~key_modifier(key);
    if (is_character && name[0] != key->plain)
        event.modifiers = PNACL_SHIFT;
    key_describe(key, &event);
    add(reader, event);
    uint32_t modifiers = event.modifiers | reader->key_modifiers;
    uint8_t typed = (uint8_t)(modifiers & PNACL_SHIFT ? key->shifted : key->plain);
    if (event.kind == PNACL_EVENT_KEY_DOWN && typed && !(modifiers & (PNACL_CONTROL | PNACL_META)))
        add(reader, (pnacl_event){PNACL_EVENT_CHARACTER, modifiers, .character = typed});
    return true;
}

static bool read_characters(struct reader *reader, pnacl_event event)
{
    AUTO_FREE char *text = take_text(reader, "text");
    size_t size = text ? strlen(text) : 0;
    for (size_t at = 0; at < size && reader->script->events.count <= EVENT_LIMIT;) {
        at += utf8_decode(text + at, size - at, &event.character); // Jansson has checked it
        add(reader, event);
    }
    return text != NULL;
}

// Makes it the newest. A finger that has not been seen takes the place of the oldest.
static struct finger *recall_finger(struct reader *reader, uint32_t id)
{
    struct finger *fingers = reader->fingers;
    size_t index = 0;
    while (index < FINGER_LIMIT - 1 && fingers[index].id != id)
        index++;
    struct finger finger = fingers[index].id == id ? fingers[index] : (struct finger){.id = id};
    memmove(fingers + 1, fingers, index * sizeof finger);
    fingers[0] = finger;
    return &fingers[0];
}

static bool read_touch(struct reader *reader, pnacl_event event)
{
    if (!take_count(reader, "id", UINT32_MAX, &event.touch.id))
        return false;
    struct finger *finger = recall_finger(reader, event.touch.id);
    if (!take_float(reader, "x", &finger->x) || !take_float(reader, "y", &finger->y))
        return false;
    event.touch.x = finger->x;
    event.touch.y = finger->y;
    event.touch.radius_x = event.touch.radius_y = event.touch.pressure = 1;
    add(reader, event);
    return true;
}

// It has at least the axes and buttons of the web's standard gamepad.
static bool read_gamepad(struct reader *reader, pnacl_event event)
{
    event.gamepad.axis_count = 4;
    event.gamepad.button_count = 17;
    strcpy(event.gamepad.name, "Scripted (STANDARD GAMEPAD)");
    const json_t *connected = json_object_get(reader->fields, "connected");
    if (connected && !json_is_boolean(connected))
        return FAIL(reader->error, "\"connected\" must be true or false");
    event.gamepad.is_connected = !json_is_false(connected);
    json_object_del(reader->fields, "connected");
    if (!take_count(reader, "index", 3, &event.gamepad.index) ||
        !take_list(reader, "axes", event.gamepad.axes, COUNT_OF(event.gamepad.axes),
                   &event.gamepad.axis_count) ||
        !take_list(reader, "buttons", event.gamepad.buttons, COUNT_OF(event.gamepad.buttons),
                   &event.gamepad.button_count))
        return false;
    add(reader, event);
    return true;
}

static bool read_size(struct reader *reader, pnacl_event event)
{
    double scale = 1;
    if (!json_object_get(reader->fields, "width") || !json_object_get(reader->fields, "height"))
        return FAIL(reader->error, "it needs \"width\" and \"height\"");
    if (!take_count(reader, "width", LARGEST_VIEW, &event.view.width) ||
        !take_count(reader, "height", LARGEST_VIEW, &event.view.height) ||
        !take_real(reader, "scale", 0, 16, &scale))
        return false;
    event.view.scale = (float)scale;
    add(reader, event);
    return true;
}

static bool read_message(struct reader *reader, pnacl_event event)
{
    const json_t *message = json_object_get(reader->fields, "message");
    if (!message)
        return FAIL(reader->error, "it needs a \"type\" or a \"message\"");
    if (reader->has_text_messages)
        event.message = take_text(reader, "message");
    else
        event.message = json_dumps(message, JSON_ENCODE_ANY | JSON_COMPACT);
    json_object_del(reader->fields, "message");
    if (event.message)
        add(reader, event);
    return event.message != NULL;
}

static bool read_nothing(struct reader *reader, pnacl_event event)
{
    add(reader, event);
    return true;
}

static const struct type {
    const char *name;
    bool (*read)(struct reader *reader, pnacl_event event);
    pnacl_event_kind kind;
    bool on;
} types[] = {
    {"message", read_message, PNACL_EVENT_MESSAGE, false},
    {"keydown", read_key, PNACL_EVENT_KEY_DOWN, false},
    {"keyup", read_key, PNACL_EVENT_KEY_UP, false},
    {"char", read_characters, PNACL_EVENT_CHARACTER, false},
    {"mousedown", read_mouse, PNACL_EVENT_MOUSE_DOWN, false},
    {"mouseup", read_mouse, PNACL_EVENT_MOUSE_UP, false},
    {"mousemove", read_mouse, PNACL_EVENT_MOUSE_MOVE, false},
    {"mouseenter", read_mouse, PNACL_EVENT_MOUSE_ENTER, false},
    {"mouseleave", read_mouse, PNACL_EVENT_MOUSE_LEAVE, false},
    {"contextmenu", read_mouse, PNACL_EVENT_CONTEXT_MENU, false},
    {"wheel", read_wheel, PNACL_EVENT_WHEEL, false},
    {"touchstart", read_touch, PNACL_EVENT_TOUCH_START, false},
    {"touchmove", read_touch, PNACL_EVENT_TOUCH_MOVE, false},
    {"touchend", read_touch, PNACL_EVENT_TOUCH_END, false},
    {"touchcancel", read_touch, PNACL_EVENT_TOUCH_CANCEL, false},
    {"gamepad", read_gamepad, PNACL_EVENT_GAMEPAD, false},
    {"resize", read_size, PNACL_EVENT_VIEW, false},
    {"focus", read_nothing, PNACL_EVENT_FOCUS, true},
    {"blur", read_nothing, PNACL_EVENT_FOCUS, false},
    {"unlock", read_nothing, PNACL_EVENT_POINTER_LOCK, false},
};

static const struct type *take_type(struct reader *reader)
{
    if (!json_object_get(reader->fields, "type"))
        return &types[0];
    AUTO_FREE char *name = take_text(reader, "type");
    if (!name)
        return NULL;
    for (const struct type *type = types; type < types + COUNT_OF(types); type++)
        if (strcasecmp(type->name, name) == 0)
            return type;
    error_set(reader->error, "there is no type \"%s\"; try keydown, mousedown or mousemove",
              text_excerpt(name).text);
    return NULL;
}

static json_t *parse_object(const char *line, size_t size, struct error *error)
{
    if (line[0] != '{') {
        error_set(error, "each line must be one object, in braces, with no list or comments");
        return NULL;
    }
    json_error_t failure;
    json_t *object = json_loadb(line, size, JSON_ALLOW_NUL, &failure);
    if (object)
        return object;
    if (json_error_code(&failure) == json_error_end_of_input_expected)
        error_set(error, "only LF or CRLF may follow the object");
    else if (json_error_code(&failure) == json_error_premature_end_of_input)
        error_set(error, "the object must end on the line where it starts");
    else
        error_set(error, "it is not JSON: %s", text_excerpt(failure.text).text);
    return NULL;
}

static bool read_line(struct reader *reader, const char *line, size_t size)
{
    json_auto_t *fields = parse_object(line, size, reader->error);
    if (!fields)
        return false;
    reader->fields = fields;
    uint32_t last_frame = reader->frame;
    if (!take_count(reader, "frame", UINT32_MAX, &reader->frame))
        return false;
    if (reader->frame < last_frame)
        return FAIL(reader->error, "frame %u comes after frame %u", reader->frame, last_frame);
    const struct type *type = take_type(reader);
    if (!type)
        return false;
    pnacl_event event;
    memset(&event, 0, sizeof event); // all of the union
    event.kind = type->kind;
    event.on = type->on;
    if (!type->read(reader, event))
        return false;
    if (json_object_size(fields) > 0)
        return FAIL(reader->error, "%s has no field \"%s\"", type->name,
                    text_excerpt(json_object_iter_key(json_object_iter(fields))).text);
    if (reader->script->events.count > EVENT_LIMIT)
        return FAIL(reader->error, "there are more than %d events", EVENT_LIMIT);
    return true;
}

bool script_parse(const char *text, size_t size, bool has_text_messages, struct script *script,
                  struct error *error)
{
    struct reader reader = {script, has_text_messages, .error = error};
    if (memchr(text, 0, size < 4 ? size : 4))
        return FAIL(error, "it is not UTF-8 text; if it is UTF-16, convert it");
    const char *end = text + size;
    for (size_t number = 1; text < end; number++) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        if (!line_end)
            line_end = end;
        const size_t mark = strlen(BYTE_ORDER_MARK);
        if ((size_t)(line_end - text) >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0)
            text += mark;
        while (text < line_end && (*text == ' ' || *text == '\t' || *text == '\r'))
            text++;
        if (text < line_end && !read_line(&reader, text, (size_t)(line_end - text)))
            return FAIL_WITHIN(error, "line %zu", number);
        text = line_end < end ? line_end + 1 : end;
    }
    return true;
}

void script_free(struct script *script)
{
    ARRAY_FOR_EACH (event, script->events)
        if (event->kind == PNACL_EVENT_MESSAGE)
            free((char *)event->message);
    free(script->events.items);
    *script = (struct script){0};
}

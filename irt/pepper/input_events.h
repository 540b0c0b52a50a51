// Input events, as the resources that a module reads.
#pragma once

#include "irt/pepper/var.h"

// Pepper's PP_InputEvent_Type.
enum input_type {
    INPUT_UNDEFINED = -1,
    INPUT_MOUSE_DOWN,
    INPUT_MOUSE_UP,
    INPUT_MOUSE_MOVE,
    INPUT_MOUSE_ENTER,
    INPUT_MOUSE_LEAVE,
    INPUT_WHEEL,
    INPUT_RAW_KEY_DOWN,
    INPUT_KEY_DOWN,
    INPUT_KEY_UP,
    INPUT_CHARACTER,
    INPUT_CONTEXT_MENU,
    INPUT_COMPOSITION_START,
    INPUT_COMPOSITION_UPDATE,
    INPUT_COMPOSITION_END,
    INPUT_COMPOSED_TEXT,
    INPUT_TOUCH_START,
    INPUT_TOUCH_MOVE,
    INPUT_TOUCH_END,
    INPUT_TOUCH_CANCEL,
};

enum touch_list {
    TOUCHES_DOWN,
    TOUCHES_CHANGED,
    TOUCHES_ON_TARGET,
    TOUCH_LIST_COUNT,
};

// As in Chrome, every event has every field, and those of other types keep their defaults.
struct input_event {
    struct object object;
    enum input_type type;
    double time;
    uint32_t modifiers;

    int32_t button, clicks; // -1 is no button
    struct pp_point position, movement;

    struct pp_float_point delta, ticks;
    bool by_page;

    uint32_t key_code;
    struct value text, code; // references to strings, or undefined for empty ones

    struct touches {
        struct pp_touch_point *points; // a record
        size_t count, capacity;
    } touches[TOUCH_LIST_COUNT];

    uint32_t *segment_offsets; // a record, with one more than there are segments; or null
    uint32_t segment_count, selection_start, selection_end;
    int32_t target_segment;
};

struct input_event *input_event_new(enum input_type type, double time, uint32_t modifiers);
void input_event_add_touch(struct input_event *event, enum touch_list list,
                           struct pp_touch_point point);

// For the main thread. Gives the event to the module, if it has asked for that class of event.
void input_event_deliver(struct input_event *event);

bool input_events_were_requested(void);

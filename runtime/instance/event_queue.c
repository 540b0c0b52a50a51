#include "runtime/instance/event_queue.h"

#include "base/common.h"
#include "protocol/pepper.h"
#include "protocol/player.h"

#include <math.h>
#include <string.h>

static bool check_view(const pnacl_view *view, struct failure *failure)
{
    if (view->width > PEPPER_MAX_SIDE || view->height > PEPPER_MAX_SIDE)
        return MISUSE(failure, "the view can be at most %u pixels wide and high", PEPPER_MAX_SIDE);
    if (!isfinite(view->scale) || view->scale < 0)
        return MISUSE(failure, "the view's scale is negative or not a number");
    return true;
}

static bool is_ended(const char *text, size_t capacity)
{
    return memchr(text, 0, capacity) != NULL;
}

static bool is_well_formed(const pnacl_event *event)
{
    switch (event->kind) {
    case PNACL_EVENT_MOUSE_DOWN ... PNACL_EVENT_CONTEXT_MENU:
        return (unsigned)event->mouse.button <= PNACL_RIGHT_BUTTON;
    case PNACL_EVENT_KEY_DOWN:
    case PNACL_EVENT_KEY_UP: return is_ended(event->key.code, sizeof event->key.code);
    case PNACL_EVENT_CHARACTER:
        return event->character <= 0x10ffff &&
               (event->character < 0xd800 || event->character > 0xdfff);
    case PNACL_EVENT_GAMEPAD:
        return event->gamepad.index < PLAYER_GAMEPAD_COUNT &&
               event->gamepad.axis_count <= COUNT_OF(event->gamepad.axes) &&
               event->gamepad.button_count <= COUNT_OF(event->gamepad.buttons) &&
               is_ended(event->gamepad.name, sizeof event->gamepad.name);
    default: return true;
    }
}

bool event_check(const pnacl_event *event, struct failure *failure)
{
    if (event->kind < PNACL_EVENT_MOUSE_DOWN || event->kind > PNACL_EVENT_POINTER_LOCK)
        return MISUSE(failure, "an event of kind %d cannot be sent", (int)event->kind);
    if (!is_well_formed(event))
        return MISUSE(failure, "an event of kind %d has a field that is out of range",
                      (int)event->kind);
    return event->kind == PNACL_EVENT_VIEW ? check_view(&event->view, failure) : true;
}

// For a run of fields with no padding between them.
#define COPY_FIELDS(first, last)                                                                   \
    memcpy((char *)copy + offsetof(pnacl_event, first),                                            \
           (const char *)event + offsetof(pnacl_event, first),                                     \
           offsetof(pnacl_event, last) + sizeof event->last - offsetof(pnacl_event, first))

static void copy_gamepad(pnacl_event *copy, const pnacl_event *event)
{
    COPY_FIELDS(gamepad.index, gamepad.button_count);
    memcpy(copy->gamepad.axes, event->gamepad.axes, event->gamepad.axis_count * sizeof(float));
    memcpy(copy->gamepad.buttons, event->gamepad.buttons,
           event->gamepad.button_count * sizeof(float));
    memcpy(copy->gamepad.name, event->gamepad.name, strlen(event->gamepad.name));
}

void event_copy_used_parts(pnacl_event *copy, const pnacl_event *event)
{
    memset(copy, 0, sizeof *copy);
    COPY_FIELDS(kind, frame);
    switch (event->kind) {
    case PNACL_EVENT_MOUSE_DOWN ... PNACL_EVENT_CONTEXT_MENU: copy->mouse = event->mouse; break;
    case PNACL_EVENT_WHEEL: COPY_FIELDS(wheel.delta_x, wheel.by_page); break;
    case PNACL_EVENT_KEY_DOWN:
    case PNACL_EVENT_KEY_UP:
        copy->key.key_code = event->key.key_code;
        memcpy(copy->key.code, event->key.code, strlen(event->key.code));
        break;
    case PNACL_EVENT_CHARACTER: copy->character = event->character; break;
    case PNACL_EVENT_TOUCH_START ... PNACL_EVENT_TOUCH_CANCEL: copy->touch = event->touch; break;
    case PNACL_EVENT_GAMEPAD: copy_gamepad(copy, event); break;
    case PNACL_EVENT_VIEW:
        COPY_FIELDS(view.width, view.is_page_hidden);
        COPY_FIELDS(view.screen_width, view.screen_height);
        break;
    case PNACL_EVENT_FOCUS:
    case PNACL_EVENT_POINTER_LOCK: COPY_FIELDS(on, on); break;
    case PNACL_EVENT_MESSAGE: break;
    }
}

static int32_t add_with_wrapping(int32_t first, int32_t second)
{
    return (int32_t)((uint32_t)first + (uint32_t)second);
}

// Returns false if both must be kept.
static bool merge(pnacl_event *older, const pnacl_event *newer)
{
    if (older->kind != newer->kind || older->modifiers != newer->modifiers)
        return false;
    pnacl_event merged = *newer;
    switch (newer->kind) {
    case PNACL_EVENT_MOUSE_MOVE:
        merged.mouse.movement_x =
            add_with_wrapping(older->mouse.movement_x, newer->mouse.movement_x);
        merged.mouse.movement_y =
            add_with_wrapping(older->mouse.movement_y, newer->mouse.movement_y);
        break;
    case PNACL_EVENT_TOUCH_MOVE:
        if (older->touch.id != newer->touch.id)
            return false;
        break;
    case PNACL_EVENT_GAMEPAD:
        if (older->gamepad.index != newer->gamepad.index)
            return false;
        break;
    case PNACL_EVENT_VIEW: break;
    default: return false;
    }
    *older = merged;
    return true;
}

static pnacl_event *event_at(const struct event_queue *queue, uint32_t index)
{
    return &queue->events[(queue->first + index) % EVENT_QUEUE_LIMIT];
}

bool event_queue_add(struct event_queue *queue, const pnacl_event *event, struct failure *failure)
{
    if (queue->count > 0 && merge(event_at(queue, queue->count - 1), event))
        return true;
    if (queue->count == EVENT_QUEUE_LIMIT)
        return FAIL_AS(failure, PNACL_ERROR_BUSY, "the module is %u events behind", queue->count);
    if (!queue->events)
        queue->events = calloc(EVENT_QUEUE_LIMIT, sizeof *queue->events);
    if (!queue->events)
        return FAIL_ERRNO(&failure->error, "cannot keep an event");
    *event_at(queue, queue->count++) = *event;
    return true;
}

const pnacl_event *event_queue_take(struct event_queue *queue)
{
    if (queue->count == 0)
        return NULL;
    const pnacl_event *event = event_at(queue, 0);
    queue->first++;
    queue->count--;
    return event;
}

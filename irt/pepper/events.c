// Turns the player's events into Pepper's, as Chrome turned the browser's. A helper thread receives
// them and posts each to the main loop, so the module sees them in order and between its own tasks.
#include "irt/pepper/events.h"

#include "base/text.h"
#include "irt/pepper/display.h"
#include "irt/pepper/gamepad.h"
#include "irt/pepper/input_events.h"
#include "irt/pepper/loop.h"
#include "irt/pepper/player.h"
#include "irt/pepper/pointer.h"
#include "irt/pepper/view.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"
#include "sandbox/native_thread.h"

#include <assert.h>

#define FINGER_LIMIT 16

// An event on its way to the main thread.
struct arrival {
    struct object object;
    pnacl_event event;
};

static const struct object_class arrival_class = {.size = sizeof(struct arrival)};

// Those that are down.
static struct {
    struct pp_touch_point points[FINGER_LIMIT];
    size_t count;
} fingers;

static void describe_mouse(struct input_event *input, const pnacl_event *event)
{
    if (event->kind <= PNACL_EVENT_MOUSE_MOVE)
        input->button = (int32_t)event->mouse.button - PNACL_LEFT_BUTTON;
    input->position = (struct pp_point){event->mouse.x, event->mouse.y};
    input->movement = (struct pp_point){event->mouse.movement_x, event->mouse.movement_y};
    input->clicks = event->mouse.clicks;
}

static void describe_wheel(struct input_event *input, const pnacl_event *event)
{
    input->delta = (struct pp_float_point){event->wheel.delta_x, event->wheel.delta_y};
    input->ticks = (struct pp_float_point){event->wheel.ticks_x, event->wheel.ticks_y};
    input->by_page = event->wheel.by_page;
}

// The player tells of one finger, but the module is given all that are down as well. A finger that
// has just lifted still counts as on the target.
static void describe_touch(struct input_event *input, const pnacl_event *event)
{
    struct pp_touch_point point = {event->touch.id,       event->touch.x,        event->touch.y,
                                   event->touch.radius_x, event->touch.radius_y, event->touch.angle,
                                   event->touch.pressure};
    size_t changed = 0;
    while (changed < fingers.count && fingers.points[changed].id != point.id)
        changed++;
    if (changed == FINGER_LIMIT)
        changed--; // one finger too many takes the place of the last
    else if (changed == fingers.count)
        fingers.count++;
    fingers.points[changed] = point;
    input_event_add_touch(input, TOUCHES_CHANGED, point);
    for (size_t index = 0; index < fingers.count; index++)
        input_event_add_touch(input, TOUCHES_ON_TARGET, fingers.points[index]);
    if (event->kind == PNACL_EVENT_TOUCH_END || event->kind == PNACL_EVENT_TOUCH_CANCEL) {
        fingers.count--;
        memmove(&fingers.points[changed], &fingers.points[changed + 1],
                (fingers.count - changed) * sizeof point);
    }
    for (size_t index = 0; index < fingers.count; index++)
        input_event_add_touch(input, TOUCHES_DOWN, fingers.points[index]);
}

static void describe(struct input_event *input, const pnacl_event *event)
{
    char text[4];
    switch (event->kind) {
    case PNACL_EVENT_WHEEL: describe_wheel(input, event); break;
    case PNACL_EVENT_KEY_DOWN:
    case PNACL_EVENT_KEY_UP:
        input->key_code = event->key.key_code;
        input->code = string_from(event->key.code);
        break;
    case PNACL_EVENT_CHARACTER:
        input->text = string_new(text, character_to_utf8(event->character, text));
        break;
    case PNACL_EVENT_TOUCH_START ... PNACL_EVENT_TOUCH_CANCEL: describe_touch(input, event); break;
    default: describe_mouse(input, event);
    }
}

static void deliver_input(const pnacl_event *event)
{
    static const enum input_type types[] = {
        [PNACL_EVENT_MOUSE_DOWN] = INPUT_MOUSE_DOWN,
        [PNACL_EVENT_MOUSE_UP] = INPUT_MOUSE_UP,
        [PNACL_EVENT_MOUSE_MOVE] = INPUT_MOUSE_MOVE,
        [PNACL_EVENT_MOUSE_ENTER] = INPUT_MOUSE_ENTER,
        [PNACL_EVENT_MOUSE_LEAVE] = INPUT_MOUSE_LEAVE,
        [PNACL_EVENT_CONTEXT_MENU] = INPUT_CONTEXT_MENU,
        [PNACL_EVENT_WHEEL] = INPUT_WHEEL,
        [PNACL_EVENT_KEY_DOWN] = INPUT_KEY_DOWN, // Chrome never gave a module a raw one
        [PNACL_EVENT_KEY_UP] = INPUT_KEY_UP,
        [PNACL_EVENT_CHARACTER] = INPUT_CHARACTER,
        [PNACL_EVENT_TOUCH_START] = INPUT_TOUCH_START,
        [PNACL_EVENT_TOUCH_MOVE] = INPUT_TOUCH_MOVE,
        [PNACL_EVENT_TOUCH_END] = INPUT_TOUCH_END,
        [PNACL_EVENT_TOUCH_CANCEL] = INPUT_TOUCH_CANCEL,
    };
    assert(event->kind < COUNT_OF(types));
    double now = (double)guest_clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND;
    struct input_event *input = input_event_new(types[event->kind], now, event->modifiers);
    describe(input, event);
    input_event_deliver(input);
    object_release(input);
}

void event_apply(const pnacl_event *event)
{
    switch (event->kind) {
    case PNACL_EVENT_GAMEPAD: gamepad_update(event); break;
    case PNACL_EVENT_VIEW: view_change(&event->view); break;
    case PNACL_EVENT_FOCUS: view_set_focus(event->on); break;
    case PNACL_EVENT_POINTER_LOCK: pointer_set_locked(event->on); break;
    default: deliver_input(event);
    }
}

static void acknowledge(const struct task *task)
{
    (void)task;
    player_send(&(struct player_message){.kind = PLAYER_EVENT_TAKEN});
}

static void apply_arrival(const struct task *task)
{
    const struct arrival *arrival = task->object;
    event_apply(&arrival->event);
}

// Only input calls the module at once, and so has to wait for the main thread. The rest changes our
// state now, which other threads may be waiting for, and posts any call to the module itself.
static void accept_event(const pnacl_event *event)
{
    if (event->kind > PNACL_EVENT_TOUCH_CANCEL) {
        event_apply(event);
    } else {
        struct arrival *arrival = object_new(&arrival_class);
        arrival->event = *event;
        loop_post(main_loop(), (struct task){.run = apply_arrival, .object = arrival}, 0);
    }
    loop_post(main_loop(), (struct task){.run = acknowledge}, 0);
}

static void *receive_events(void *unused)
{
    for (;;) {
        pnacl_event event;
        player_receive(&event);
        HOLD_LOCK;
        if (event.kind == PLAYER_FRAME_DONE)
            display_frame_done();
        else
            accept_event(&event);
    }
    return unused;
}

void events_prepare(void)
{
    const struct pepper_settings *settings = &control_settings()->pepper;
    pnacl_event first = {PNACL_EVENT_VIEW, .view = {settings->width, settings->height}};
    if (player_has(PLAYER_IS_PRESENT)) {
        player_connect();
        player_receive(&first);
    }
    view_change(&first.view);
    view_set_focus(!player_has(PLAYER_STARTS_UNFOCUSED));
}

void events_start(void)
{
    if (player_has(PLAYER_IS_PRESENT) && !thread_start_helper(receive_events, NULL))
        end_with_message(SANDBOX_FAILED, "cannot start the thread that receives events");
}

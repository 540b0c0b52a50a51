// What a browser worked out about the mouse from one event to the next.
#pragma once

#include "runtime/pnacl.h"

struct mouse {
    int32_t x, y;
    uint32_t held; // the modifiers of the buttons
};

// Completes an event that has its kind, position and button: its movement, the modifiers of the
// buttons that are held and, for a move, the first of those buttons.
static inline void mouse_follow(struct mouse *mouse, pnacl_event *event)
{
    static const uint32_t modifiers[] = {0, PNACL_LEFT_BUTTON_HELD, PNACL_MIDDLE_BUTTON_HELD,
                                         PNACL_RIGHT_BUTTON_HELD};
    if (event->kind == PNACL_EVENT_MOUSE_DOWN)
        mouse->held |= modifiers[event->mouse.button];
    else if (event->kind == PNACL_EVENT_MOUSE_UP)
        mouse->held &= ~modifiers[event->mouse.button];
    event->modifiers |= mouse->held;
    if (event->kind == PNACL_EVENT_MOUSE_MOVE) {
        for (pnacl_button button = PNACL_RIGHT_BUTTON; button != PNACL_NO_BUTTON; button--)
            if (mouse->held & modifiers[button])
                event->mouse.button = button;
        event->mouse.movement_x += event->mouse.x - mouse->x;
        event->mouse.movement_y += event->mouse.y - mouse->y;
    }
    mouse->x = event->mouse.x;
    mouse->y = event->mouse.y;
}

// The turn of a wheel, in notches to the left and up. Chrome on Linux scrolled 53 pixels for each.
static inline pnacl_event wheel_event(float left, float up)
{
    return (pnacl_event){PNACL_EVENT_WHEEL, .wheel = {53 * left, 53 * up, left, up}};
}

// PPB_InputEvent, and the interfaces of the kinds of event. A module may register for events, and
// many refuse to start without these tables. But no event ever exists, and Create makes none, so
// every other function answers as Chrome did for a resource that is not an event.
#include "irt/pepper/input_events.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/var.h"

#define ALL_EVENT_CLASSES 0x1fU // mouse, keyboard, wheel, touch, IME
#define TOUCH_POINT_SIZE 28

static _Atomic bool were_requested;

bool input_events_were_requested(void)
{
    return were_requested;
}

// (instance, classes)
static union guest_slot request_events(const union guest_slot *arguments)
{
    if (arguments[0].i32 != THE_INSTANCE)
        return slot_result(PP_BAD_ARGUMENT);
    were_requested = true;
    return slot_result(arguments[1].i32 & ~ALL_EVENT_CLASSES ? PP_NOT_SUPPORTED : PP_OK);
}

static union guest_slot minus_one(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_result(-1);
}

static union guest_slot return_zeros(uint32_t result, size_t size)
{
    static const uint8_t zeros[TOUCH_POINT_SIZE];
    copy_to_guest(result, zeros, size);
    return NO_RESULT;
}

static union guest_slot no_point(const union guest_slot *arguments)
{
    return return_zeros(arguments[0].i32, sizeof(struct pp_point));
}

static union guest_slot no_touch(const union guest_slot *arguments)
{
    return return_zeros(arguments[0].i32, TOUCH_POINT_SIZE);
}

static union guest_slot no_var(const union guest_slot *arguments)
{
    return return_zeros(arguments[0].i32, sizeof(struct pp_var));
}

// (event, *start, *end)
static union guest_slot no_selection(const union guest_slot *arguments)
{
    for (size_t index = 1; index <= 2; index++)
        if (arguments[index].i32)
            return_zeros(arguments[index].i32, sizeof(uint32_t));
    return NO_RESULT;
}

static irt_function *const events[] = {request_events, request_events, always_zero, always_zero,
                                       minus_one,      always_zero,    always_zero};
static irt_function *const mouse[] = {always_zero, always_zero, minus_one,
                                      no_point,    always_zero, no_point};
static irt_function *const wheel[] = {always_zero, always_zero, no_point, no_point, always_zero};
static irt_function *const keyboard[] = {always_zero, always_zero, always_zero, no_var, no_var};
static irt_function *const touch[] = {always_zero, always_zero, always_zero, always_zero,
                                      no_touch,    no_touch,    no_point,    no_point};
static irt_function *const ime[] = {always_zero, always_zero, no_var,      always_zero,
                                    always_zero, minus_one,   no_selection};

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

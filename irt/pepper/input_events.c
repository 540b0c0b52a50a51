// PPB_InputEvent, and the interfaces of the kinds of event. A module may register for events, and
// many refuse to start without these tables. But no event ever exists, and Create makes none, so
// every other function answers as Chrome did for a resource that is not an event.
#include "irt/pepper/input_events.h"

#include "irt/pepper/function.h"

#define ALL_EVENT_CLASSES 0x1fU // mouse, keyboard, wheel, touch, IME

static _Atomic bool were_requested;

bool input_events_were_requested(void)
{
    return were_requested;
}

static IRT_FUNCTION(int32_t, request_events, pp_instance instance, uint32_t classes)
{
    if (instance != THE_INSTANCE)
        return PP_BAD_ARGUMENT;
    were_requested = true;
    return classes & ~ALL_EVENT_CLASSES ? PP_NOT_SUPPORTED : PP_OK;
}

// Pepper's value for no type of event, no mouse button and no segment of text.
static IRT_FUNCTION(int32_t, minus_one)
{
    return -1;
}

static PEPPER_FUNCTION(struct pp_point, no_point)
{
    return (struct pp_point){0};
}

static PEPPER_FUNCTION(struct pp_touch_point, no_touch)
{
    return (struct pp_touch_point){0};
}

static PEPPER_FUNCTION(struct value, no_var)
{
    return UNDEFINED_VALUE;
}

static IRT_FUNCTION(void, no_selection, pp_resource event, guest_address start_or_null,
                    guest_address end_or_null)
{
    (void)event;
    const uint32_t zero = 0;
    if (start_or_null)
        copy_to_guest(start_or_null, &zero, sizeof zero);
    if (end_or_null)
        copy_to_guest(end_or_null, &zero, sizeof zero);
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

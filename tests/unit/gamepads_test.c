// The window's gamepads, with one of SDL's virtual joysticks in place of a real one.
#include "programs/pnacl-window/gamepads.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static pnacl_event newest_state(void)
{
    pnacl_event state = {0};
    for (SDL_Event event; SDL_PollEvent(&event);)
        gamepad_translate(&event, &state);
    assert_int_equal(state.kind, PNACL_EVENT_GAMEPAD);
    return state;
}

static void it_is_laid_out_as_the_standard_gamepad(void **unused)
{
    (void)unused;
    SDL_SetHint(SDL_HINT_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT, "0x0000/0x0000"); // no real ones
    assert_int_equal(SDL_Init(SDL_INIT_GAMECONTROLLER), 0);
    int device = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER,
                                           SDL_CONTROLLER_AXIS_MAX, SDL_CONTROLLER_BUTTON_MAX, 0);
    pnacl_event state = newest_state();
    assert_true(state.gamepad.is_connected && state.gamepad.index == 0);
    assert_true(state.gamepad.axis_count == 4 && state.gamepad.button_count == 17);

    SDL_Joystick *joystick = SDL_JoystickOpen(device);
    SDL_JoystickSetVirtualButton(joystick, SDL_CONTROLLER_BUTTON_DPAD_LEFT, 1);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_LEFTY, INT16_MIN);
    SDL_JoystickSetVirtualAxis(joystick, SDL_CONTROLLER_AXIS_TRIGGERRIGHT, INT16_MAX);
    state = newest_state();
    assert_true(state.gamepad.buttons[14] == 1 && state.gamepad.buttons[15] == 0);
    assert_true(state.gamepad.axes[1] == -1 && state.gamepad.buttons[7] == 1);

    SDL_JoystickClose(joystick);
    SDL_JoystickDetachVirtual(device);
    assert_false(newest_state().gamepad.is_connected);
    SDL_Quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_laid_out_as_the_standard_gamepad)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

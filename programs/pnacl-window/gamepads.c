#include "programs/pnacl-window/gamepads.h"

#include "base/common.h"

#define LEFT_TRIGGER 6 // buttons of the standard gamepad, which are axes to SDL
#define RIGHT_TRIGGER 7

static SDL_GameController *gamepads[4];

static float read_axis(SDL_GameController *gamepad, SDL_GameControllerAxis axis)
{
    int value = SDL_GameControllerGetAxis(gamepad, axis);
    return value < -INT16_MAX ? -1 : (float)value / INT16_MAX;
}

static void describe(SDL_GameController *gamepad, pnacl_event *event)
{
    static const SDL_GameControllerButton buttons[] = {SDL_CONTROLLER_BUTTON_A,
                                                       SDL_CONTROLLER_BUTTON_B,
                                                       SDL_CONTROLLER_BUTTON_X,
                                                       SDL_CONTROLLER_BUTTON_Y,
                                                       SDL_CONTROLLER_BUTTON_LEFTSHOULDER,
                                                       SDL_CONTROLLER_BUTTON_RIGHTSHOULDER,
                                                       SDL_CONTROLLER_BUTTON_INVALID,
                                                       SDL_CONTROLLER_BUTTON_INVALID,
                                                       SDL_CONTROLLER_BUTTON_BACK,
                                                       SDL_CONTROLLER_BUTTON_START,
                                                       SDL_CONTROLLER_BUTTON_LEFTSTICK,
                                                       SDL_CONTROLLER_BUTTON_RIGHTSTICK,
                                                       SDL_CONTROLLER_BUTTON_DPAD_UP,
                                                       SDL_CONTROLLER_BUTTON_DPAD_DOWN,
                                                       SDL_CONTROLLER_BUTTON_DPAD_LEFT,
                                                       SDL_CONTROLLER_BUTTON_DPAD_RIGHT,
                                                       SDL_CONTROLLER_BUTTON_GUIDE};
    const char *name = SDL_GameControllerName(gamepad);
    event->gamepad.is_connected = true;
    snprintf(event->gamepad.name, sizeof event->gamepad.name, "%.100s (STANDARD GAMEPAD)",
             name ? name : "");
    event->gamepad.axis_count = SDL_CONTROLLER_AXIS_RIGHTY + 1;
    for (int axis = 0; axis < event->gamepad.axis_count; axis++)
        event->gamepad.axes[axis] = read_axis(gamepad, axis);
    event->gamepad.button_count = COUNT_OF(buttons);
    for (size_t index = 0; index < COUNT_OF(buttons); index++)
        event->gamepad.buttons[index] = SDL_GameControllerGetButton(gamepad, buttons[index]);
    event->gamepad.buttons[LEFT_TRIGGER] = read_axis(gamepad, SDL_CONTROLLER_AXIS_TRIGGERLEFT);
    event->gamepad.buttons[RIGHT_TRIGGER] = read_axis(gamepad, SDL_CONTROLLER_AXIS_TRIGGERRIGHT);
}

// With null, it finds a free place. Past the last if there is none.
static uint32_t index_of(const SDL_GameController *gamepad)
{
    uint32_t index = 0;
    while (index < COUNT_OF(gamepads) && gamepads[index] != gamepad)
        index++;
    return index;
}

static SDL_GameController *connect_gamepad(int device)
{
    uint32_t index = index_of(NULL);
    if (index == COUNT_OF(gamepads) ||
        SDL_GameControllerFromInstanceID(SDL_JoystickGetDeviceInstanceID(device)))
        return NULL;
    gamepads[index] = SDL_GameControllerOpen(device);
    return gamepads[index];
}

static SDL_GameController *subject_of(const SDL_Event *event)
{
    switch (event->type) {
    case SDL_CONTROLLERDEVICEADDED: return connect_gamepad(event->cdevice.which);
    case SDL_CONTROLLERDEVICEREMOVED: return SDL_GameControllerFromInstanceID(event->cdevice.which);
    case SDL_CONTROLLERAXISMOTION: return SDL_GameControllerFromInstanceID(event->caxis.which);
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP: return SDL_GameControllerFromInstanceID(event->cbutton.which);
    default: return NULL;
    }
}

bool gamepad_translate(const SDL_Event *event, pnacl_event *result)
{
    SDL_GameController *gamepad = subject_of(event);
    uint32_t index = index_of(gamepad);
    if (!gamepad || index == COUNT_OF(gamepads))
        return false;
    *result = (pnacl_event){PNACL_EVENT_GAMEPAD, .gamepad.index = index};
    if (event->type == SDL_CONTROLLERDEVICEREMOVED) {
        SDL_GameControllerClose(gamepad);
        gamepads[index] = NULL;
    } else {
        describe(gamepad, result);
    }
    return true;
}

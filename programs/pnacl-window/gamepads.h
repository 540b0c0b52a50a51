// SDL's game controllers, laid out as the web's standard gamepad.
#pragma once

#include "runtime/pnacl.h"

#include <SDL2/SDL.h>

// Returns whether the event is about a gamepad that the module can have. If so, gives its state.
bool gamepad_translate(const SDL_Event *event, pnacl_event *result);

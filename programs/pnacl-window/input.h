// SDL's input events, as those that Chrome would have given to a module.
#pragma once

#include "programs/pnacl-run/mouse.h"

#include <SDL2/SDL.h>

struct input {
    pnacl_instance *instance;
    const pnacl_view *view;
    bool wants_touches; // if not, SDL has a finger work the mouse
    uint32_t key_modifiers;
    struct mouse mouse;
};

// It ignores an event that is not input.
void input_forward(struct input *input, const SDL_Event *event);

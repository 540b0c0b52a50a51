// What the window shows: the module's newest frame, and its cursor.
#pragma once

#include "runtime/pnacl.h"

#include <SDL2/SDL.h>

struct picture {
    SDL_Renderer *renderer;
    SDL_Texture *texture; // null before the first frame
    pnacl_frame frame;    // whose pixels are no longer valid
    SDL_Cursor *cursor;
};

// Copies the frame's pixels.
void picture_take_frame(struct picture *picture, const pnacl_frame *frame);

// It may wait for the display. The scale is the view's.
void picture_show(const struct picture *picture, float scale);

void picture_set_cursor(struct picture *picture, const pnacl_request *request);

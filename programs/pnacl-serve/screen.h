// A copy of a module's latest frame, which knows what part of it the page has yet to be sent.
#pragma once

#include "programs/pnacl-serve/outbox.h"
#include "runtime/pnacl.h"

struct area {
    uint32_t left, top, right, bottom; // it is empty unless right is past left
};

// It starts as {0}, and free(screen.pixels) releases it.
struct screen {
    pnacl_frame shape; // its pixels are not used
    uint32_t *pixels;
    struct area changed;
};

void screen_paint(struct screen *screen, const pnacl_frame *frame);

// A PARCEL_PICTURE with all that has changed since the last one. Null if nothing has.
struct parcel *screen_take_changes(struct screen *screen);

// A pixel of a frame as a canvas wants it: red first, and not multiplied by its alpha.
uint32_t canvas_pixel(uint32_t pixel);

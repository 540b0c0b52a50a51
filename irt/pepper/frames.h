// Saving frames as PNG files.
#pragma once

#include "irt/pepper/image.h"

// Where only the last frame is kept, a frame waits a moment before it is saved, and most are
// replaced before then. `owner` is the object that the canvas is part of, and is held meanwhile.
void save_frame(const struct canvas *canvas, struct object *owner, uint32_t number);

// Saves the frame that is waiting, if there is one.
void save_waiting_frame(void);

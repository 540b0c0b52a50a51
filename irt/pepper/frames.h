// The frames that a module shows: counting them, and saving them as PNG files.
#pragma once

#include "irt/pepper/image.h"

// Ends the run at the last frame that was asked for. The owner keeps the canvas alive.
void show_frame(const struct canvas *canvas, struct object *owner);

// Where only the last frame is kept, most are never encoded. This saves the newest, if it was not.
void save_waiting_frame(void);

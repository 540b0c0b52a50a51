// What happens when a module shows a frame, whatever it painted with.
#pragma once

#include "irt/pepper/image.h"

// Counts the frame, has it saved, and ends the run if it is the last one that the user asked for.
// `owner` is the object that the canvas is part of.
void display_frame(const struct canvas *canvas, struct object *owner);

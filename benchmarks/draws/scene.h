// The GL calls that the module and the native program both make.
#pragma once

#include <stdbool.h>

#define SCENE_WIDTH 640
#define SCENE_HEIGHT 360

void scene_prepare(void);

// Draws the next frame. After the last, it prints the median seconds that a frame took and a
// checksum of the picture, and returns false.
bool scene_draw(void);

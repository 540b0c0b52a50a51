// What the host checks of a code image. The sandbox checks the rest.
#pragma once

#include "base/common.h"
#include "base/error.h"

// Whether the bytes are long enough for the image that their header describes.
bool code_is_whole(struct bytes code);

// Whether this machine and this release can run a whole image.
bool code_runs_here(struct bytes code, struct error *reason);

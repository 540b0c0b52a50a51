// From the places where a guest trapped to functions, files and lines. See protocol/debug.h.
#pragma once

#include "protocol/debug.h"

// The input is a struct debug_query and a tail; any bytes will do. Returns the number of frames,
// which is zero if the tail is of no use.
size_t find_source_frames(struct bytes input,
                          struct debug_source_frame frames[static DEBUG_SOURCE_FRAME_LIMIT]);

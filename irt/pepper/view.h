// The view never changes: it is at the origin, visible, and not clipped or scaled.
#pragma once

#include "irt/pepper/abi.h"

struct pp_rect view_rect(void);
uint32_t view_resource(void);

// The view is the rectangle of the page that the module paints in. Ours never changes: it is at the
// origin, visible, and neither clipped nor scaled.
#pragma once

#include "irt/pepper/abi.h"

struct pp_rect view_rect(void);
pp_resource view_resource(void);

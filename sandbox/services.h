// The sandbox's end of protocol/services.h. It is safe on any thread.
#pragma once

#include "protocol/services.h"

// Returns 0 or an errno. `descriptor` is null for an operation that gives none.
int service_call(struct service_request request, int *descriptor);

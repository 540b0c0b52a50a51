// The sandbox's end of protocol/broker.h. It is safe on any thread.
#pragma once

#include "protocol/broker.h"

// Returns 0 or an errno. `descriptor` is null for an operation that gives none.
int broker_call(const struct broker_request *request, struct broker_reply *reply, int *descriptor);

// The C library's fstat passes a path, which the filter forbids. Returns 0 or an errno.
int stat_descriptor(int descriptor, struct broker_stat *stat);

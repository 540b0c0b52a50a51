// The sandbox's end of protocol/broker.h. It is safe on any thread. Calls return 0 or an errno.
#pragma once

#include "protocol/broker.h"

// The paths and the text may be null. On success, the caller owns the descriptors and the handle.
int broker_call(struct broker_call *call);

// It does nothing for BROKER_NO_HANDLE.
void broker_release(uint32_t handle);

// The same, with the next request. It is for a file whose closing nobody could be waiting for.
void broker_release_later(uint32_t handle);

// The C library's fstat passes a path, which the filter forbids. The owner may be null.
int stat_descriptor_for(const struct broker_owner *owner, int descriptor, struct broker_stat *stat);
int stat_descriptor(int descriptor, struct broker_stat *stat);

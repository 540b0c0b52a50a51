// Carries out a guest's requests about files, within its view.
#pragma once

#include "protocol/broker.h"
#include "runtime/files/view.h"

// The request is a private copy whose paths are zero-ended. Returns 0 or an errno, and may set
// `*descriptor` for the guest.
int broker_act(const struct view *view, const struct broker_request *request,
               struct broker_reply *reply, int *descriptor);

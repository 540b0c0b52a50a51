// The loader's end of its channel.
#pragma once

#include "base/error.h"
#include "protocol/loader.h"

#include <stddef.h>

// Waits for a message of exactly this size. Ends the process if the host has gone.
void host_receive(void *message, size_t size);
void host_send(const struct loader_message *message);
_Noreturn void host_wait_for_hangup(void);

// Ends the process with LOADER_DONE, or with a failure and its reason.
_Noreturn void host_conclude(enum loader_message_kind kind, const struct error *error);

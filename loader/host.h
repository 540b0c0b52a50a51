// A loader's end of its channel and of its output file. Any thread may call these.
#pragma once

#include "base/file.h"
#include "protocol/loader.h"

// Waits for a message of exactly this size. Ends the process if the host has gone.
void host_receive(void *message, size_t size);
void host_send(const struct loader_message *message);
_Noreturn void host_wait_for_hangup(void);

// Ends the process with LOADER_DONE, or with a failure and its reason.
_Noreturn void host_conclude(enum loader_message_kind kind, const struct error *error);

// Ties this process to the host's life, and confines it. It may look at its input after this.
void host_confine_loader(const struct loader_request *request);

// Appends to the output file, and returns the offset.
uint32_t host_write(struct bytes bytes);

// Answers an order with a unit, which it frees and which may be empty. `start` is when work on
// the order began, by the monotonic clock.
void host_deliver(const struct jit_order *order, struct contents unit, int64_t start);

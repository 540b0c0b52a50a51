// Whole messages over a SOCK_SEQPACKET socket, each with at most one descriptor. Both calls carry
// on after a signal, and block only if the socket does.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// `descriptor` is -1 for none, as it must be in a confined process. Returns false with errno set,
// and never raises SIGPIPE.
bool channel_send(int channel, const void *message, size_t size, int descriptor);

// Returns the message's size, 0 if the peer has gone, or -1 with errno set: EMSGSIZE for a message
// over `capacity`, which is dropped. `*descriptor` becomes a close-on-exec descriptor or -1. If
// `descriptor` is null, any that the peer sent never enter this process.
ssize_t channel_receive(int channel, void *message, size_t capacity, int *descriptor);

#include "loader/host.h"

#include "base/common.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

// There is nothing to save, and taking LLVM down in order is slow, so every way out is _exit.

void host_receive(void *message, size_t size)
{
    if (TEMP_FAILURE_RETRY(recv(LOADER_CHANNEL_DESCRIPTOR, message, size, MSG_TRUNC)) !=
        (ssize_t)size)
        _exit(EXIT_FAILURE);
}

void host_send(const struct loader_message *message)
{
    if (TEMP_FAILURE_RETRY(
            send(LOADER_CHANNEL_DESCRIPTOR, message, sizeof *message, MSG_NOSIGNAL)) < 0)
        _exit(EXIT_FAILURE);
}

void host_wait_for_hangup(void)
{
    struct pollfd channel = {.fd = LOADER_CHANNEL_DESCRIPTOR, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(ppoll(&channel, 1, NULL, NULL));
    _exit(EXIT_FAILURE);
}

void host_conclude(enum loader_message_kind kind, const struct error *error)
{
    struct loader_message message = {.kind = kind};
    if (error)
        snprintf(message.text, sizeof message.text, "%s", error->message);
    host_send(&message);
    _exit(kind == LOADER_DONE ? EXIT_SUCCESS : EXIT_FAILURE);
}

#include "loader/host.h"

#include "base/clock.h"
#include "confine/confine.h"
#include "confine/lifeline.h"
#include "image/identity.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>

#define OUTPUT_LIMIT (2 * GIB)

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

static void report_failure(const struct error *error)
{
    host_conclude(LOADER_FAILED, error);
}

// The threads' stacks count as memory, though little of them is ever touched.
void host_confine_loader(const struct loader_request *request)
{
    struct confinement limits = {.memory = 5 * GIB + (uint64_t)request->threads * 128 * MIB,
                                 .file_size = OUTPUT_LIMIT};
    struct error error;
    if (request->translator_identity != translator_identity) {
        error_set(&error, "the translator is not of the same build as the runtime");
        host_conclude(LOADER_FAILED, &error);
    }
    limits.report = report_failure;
    if (!lifeline_hold(LOADER_LIFELINE_DESCRIPTOR, &error) || !confine(limits, &error))
        host_conclude(LOADER_FAILED, &error);
}

// The limit on the file's size keeps offsets within 32 bits.
uint32_t host_write(struct bytes bytes)
{
    static atomic_size_t end;
    size_t start = atomic_fetch_add(&end, bytes.size);
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(LOADER_OUTPUT_DESCRIPTOR, bytes.data + done, bytes.size - done,
                               (off_t)start + (off_t)done);
        if (count <= 0) {
            struct error error;
            error_set_errno(&error, "cannot write the translation");
            host_conclude(LOADER_FAILED, &error);
        }
        done += (size_t)count;
    }
    return (uint32_t)start;
}

void host_deliver(const struct jit_order *order, struct contents unit, int64_t start)
{
    struct jit_delivery delivery = {
        .number = order->number,
        .offset = host_write((struct bytes){unit.data, unit.size}),
        .size = (uint32_t)unit.size,
        .microseconds = (uint32_t)((clock_now(CLOCK_MONOTONIC) - start) / 1000),
    };
    host_send(&(struct loader_message){.kind = LOADER_DELIVERY, .delivery = delivery});
    free(unit.data);
}

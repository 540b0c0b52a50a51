// The reader never waits for the module, as a thread of the module's may be waiting for a response
// that comes after many messages. So messages queue up, as they did in Chrome, and count against
// the memory limit.
#include "irt/pepper/page.h"

#include "irt/output.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/messaging.h"
#include "irt/pepper/packets.h"
#include "irt/pepper/url_loader.h"
#include "sandbox/control.h"
#include "sandbox/threads.h"

#include <poll.h>

// Without the lock. The run ends with the input, which means that the page has gone.
static void read_exactly(void *target, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(STDIN_FILENO, (char *)target + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || !should_retry(STDIN_FILENO, POLLIN)) {
            pepper_lock();
            end_run();
        }
    }
}

static bool act_on(const struct packet *packet, struct error *error)
{
    if (packet->kind == PACKET_RESPONSE)
        return url_loader_take_response(packet, error);
    if (packet->kind != PACKET_MESSAGE && packet->kind != PACKET_BLOCKING)
        return FAIL(error, "there is no kind %u", packet->kind);
    queue_message((struct message){.value = value_hold(packet->values[0]),
                                   .is_blocking = packet->kind == PACKET_BLOCKING});
    return true;
}

static void take_packet(void)
{
    uint32_t size;
    read_exactly(&size, sizeof size);
    uint8_t *data = size <= PACKET_LIMIT ? record_resize(NULL, size) : NULL;
    if (!data)
        end_with_message(SANDBOX_FAILED, "the page sent %u bytes at once, which is too many", size);
    read_exactly(data, size);
    HOLD_LOCK;
    struct packet packet;
    struct error error;
    if (!packet_read((struct bytes){data, size}, &packet, &error) || !act_on(&packet, &error))
        end_with_message(SANDBOX_FAILED, "cannot take what the page sent: %s", error.message);
    packet_release(&packet);
    record_free(data);
}

static void *read_packets(void *unused)
{
    for (;;)
        take_packet();
    return unused;
}

void page_start(void)
{
    if (!thread_start_helper(read_packets, NULL))
        end_with_message(SANDBOX_FAILED, "cannot start the thread that reads messages");
}

void page_announce(void)
{
    struct error error;
    packet_send(&(struct packet){.kind = PACKET_CREATED}, &error);
}

// A module that lacks an interface often runs on, and only does nothing.
void page_report_missing(const char *name)
{
    enum {
        LEVEL_TIP
    };
    struct value source = string_from("pnacl-serve has no such interface");
    struct packet packet = {
        PACKET_LOG, {{VAR_INT32, .integer = LEVEL_TIP}, source, string_from(name)}, 3};
    struct error error;
    packet_send(&packet, &error);
    packet_release(&packet);
}

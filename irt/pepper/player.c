#include "irt/pepper/player.h"

#include "protocol/channel.h"
#include "sandbox/control.h"
#include "sandbox/services.h"

#include <string.h>
#include <sys/mman.h>

static int connection = -1;

static struct {
    void *pixels;
    uint32_t size;
} shared;

bool player_has(uint32_t flags)
{
    return (control_settings()->pepper.player & flags) != 0;
}

void player_connect(void)
{
    errno =
        service_call((struct service_request){.operation = SERVICE_CONNECT_PLAYER}, &connection);
    if (errno)
        end_with_errno("reach the player");
}

void player_receive(pnacl_event *event)
{
    if (channel_receive(connection, event, sizeof *event, NULL) != sizeof *event)
        end_with_message(SANDBOX_FAILED, "the player has gone");
}

void player_send(const struct player_message *message)
{
    if (!channel_send(connection, message, (size_t)player_message_size(message), -1))
        end_with_errno("write to the player");
}

static void grow_shared_memory(uint32_t size)
{
    if (!charge_memory(size - shared.size))
        end_for_lack_of_memory();
    if (shared.pixels)
        munmap(shared.pixels, shared.size);
    AUTO_CLOSE int memory = -1;
    errno =
        service_call((struct service_request){SERVICE_FRAME_MEMORY, .memory_size = size}, &memory);
    if (errno)
        end_with_errno("share a frame with the player");
    shared.pixels = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    shared.size = size;
    if (shared.pixels == MAP_FAILED)
        end_with_errno("map a frame for the player");
}

void player_send_frame(const struct canvas *canvas, struct player_frame frame)
{
    uint32_t size = image_bytes(canvas->size);
    if (size > shared.size)
        grow_shared_memory(size);
    memcpy(shared.pixels, canvas->pixels, size);
    player_send(&(struct player_message){PLAYER_FRAME, .frame = frame});
}

bool player_request(pnacl_request_kind kind, int32_t value)
{
    if (!player_has(PLAYER_TAKES_REQUESTS))
        return false;
    player_send(&(struct player_message){PLAYER_REQUEST, .request = {kind, value}});
    return true;
}

#include "programs/pnacl-serve/conversation.h"

#include "base/file.h"
#include "protocol/page.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

// A module that has started always takes its input. One that has not must not keep us for ever from
// noticing that its page has gone.
#define PATIENCE ((struct timeval){.tv_sec = 60})

bool conversation_open(struct conversation *conversation)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &PATIENCE, sizeof PATIENCE);
    *conversation = (struct conversation){.ours = ends[0],
                                          .modules = ends[1],
                                          .lock = PTHREAD_MUTEX_INITIALIZER,
                                          .changed = PTHREAD_COND_INITIALIZER};
    return true;
}

void conversation_free(struct conversation *conversation)
{
    close_descriptor(&conversation->ours);
    close_descriptor(&conversation->modules);
    free(conversation->reply);
}

void conversation_end(struct conversation *conversation)
{
    shutdown(conversation->ours, SHUT_RDWR);
    pthread_mutex_lock(&conversation->lock);
    conversation->has_ended = true;
    pthread_cond_broadcast(&conversation->changed);
    pthread_mutex_unlock(&conversation->lock);
}

void conversation_feed(struct conversation *conversation, uint64_t position, struct bytes bytes)
{
    pthread_mutex_lock(&conversation->lock);
    while (!conversation->has_ended &&
           (conversation->is_feeding || conversation->position < position))
        pthread_cond_wait(&conversation->changed, &conversation->lock);
    uint64_t repeated = conversation->position - position;
    if (!conversation->has_ended && repeated < bytes.size) {
        size_t size = bytes.size - (size_t)repeated;
        conversation->is_feeding = true;
        pthread_mutex_unlock(&conversation->lock);
        if (!write_all(conversation->ours, bytes.data + repeated, size))
            shutdown(conversation->ours, SHUT_RDWR); // what the module has sent is still read
        pthread_mutex_lock(&conversation->lock);
        conversation->is_feeding = false;
        conversation->position += size;
        pthread_cond_broadcast(&conversation->changed);
    }
    pthread_mutex_unlock(&conversation->lock);
}

struct parcel *conversation_take_reply(struct conversation *conversation)
{
    pthread_mutex_lock(&conversation->lock);
    while (!conversation->reply && !conversation->has_ended)
        pthread_cond_wait(&conversation->changed, &conversation->lock);
    struct parcel *reply = conversation->reply;
    conversation->reply = NULL;
    pthread_mutex_unlock(&conversation->lock);
    return reply;
}

static void keep_reply(struct conversation *conversation, struct parcel *reply)
{
    pthread_mutex_lock(&conversation->lock);
    free(conversation->reply);
    conversation->reply = reply;
    pthread_cond_broadcast(&conversation->changed);
    pthread_mutex_unlock(&conversation->lock);
}

// Null at the end, or for a packet that no module can send.
static struct parcel *read_packet(FILE *input)
{
    uint32_t size;
    if (fread(&size, sizeof size, 1, input) != 1 || size == 0 || size > PACKET_LIMIT)
        return NULL;
    struct parcel *packet = parcel_new(size);
    if (packet && fread(packet->data, size, 1, input) == 1 && packet->data[0] <= PACKET_FETCH)
        return packet;
    free(packet);
    return NULL;
}

void conversation_relay(struct conversation *conversation, struct outbox *outbox)
{
    close_descriptor(&conversation->modules);
    FILE *input = fdopen(fcntl(conversation->ours, F_DUPFD_CLOEXEC, 0), "r");
    if (!input)
        return;
    for (struct parcel *packet; (packet = read_packet(input));) {
        if (packet->data[0] == PACKET_REPLY)
            keep_reply(conversation, packet);
        else
            outbox_post(outbox, packet);
    }
    fclose(input);
}

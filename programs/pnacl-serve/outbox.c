#include "programs/pnacl-serve/outbox.h"

#include <string.h>

#define FULL_SIZE (64 * (size_t)MIB)

struct parcel *parcel_new(size_t size)
{
    struct parcel *parcel = malloc(sizeof *parcel + size);
    if (parcel)
        *parcel = (struct parcel){.opcode = MG_WEBSOCKET_OPCODE_BINARY, .size = size};
    return parcel;
}

// With the lock.
static struct parcel *take_first(struct outbox *outbox)
{
    struct parcel *parcel = outbox->first;
    outbox->first = parcel->next;
    if (!outbox->first)
        outbox->end = &outbox->first;
    outbox->size -= sizeof *parcel + parcel->size;
    pthread_cond_broadcast(&outbox->changed);
    return parcel;
}

// Null once the outbox is closed.
static struct parcel *wait_for_parcel(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    while (!outbox->first && !outbox->is_closed)
        pthread_cond_wait(&outbox->changed, &outbox->lock);
    struct parcel *parcel = outbox->first ? take_first(outbox) : NULL;
    pthread_mutex_unlock(&outbox->lock);
    return parcel;
}

static void *write_parcels(void *argument)
{
    struct outbox *outbox = argument;
    for (struct parcel *parcel; (parcel = wait_for_parcel(outbox)); free(parcel)) {
        const char *data = (const char *)parcel->data;
        if (mg_websocket_write(outbox->connection, parcel->opcode, data, parcel->size) <= 0)
            outbox_close(outbox);
    }
    return NULL;
}

bool outbox_open(struct outbox *outbox, struct mg_connection *connection)
{
    *outbox = (struct outbox){.connection = connection,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .end = &outbox->first};
    return pthread_create(&outbox->writer, NULL, write_parcels, outbox) == 0;
}

void outbox_close(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->is_closed = true;
    while (outbox->first)
        free(take_first(outbox));
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_free(struct outbox *outbox)
{
    outbox_close(outbox);
    pthread_join(outbox->writer, NULL);
}

static void post_when_below(struct outbox *outbox, struct parcel *parcel, size_t size)
{
    if (!parcel)
        return;
    pthread_mutex_lock(&outbox->lock);
    while (outbox->size >= size)
        pthread_cond_wait(&outbox->changed, &outbox->lock);
    if (outbox->is_closed) {
        free(parcel);
    } else {
        *outbox->end = parcel;
        outbox->end = &parcel->next;
        outbox->size += sizeof *parcel + parcel->size;
    }
    pthread_mutex_unlock(&outbox->lock);
    pthread_cond_broadcast(&outbox->changed);
}

void outbox_post(struct outbox *outbox, struct parcel *parcel)
{
    post_when_below(outbox, parcel, FULL_SIZE);
}

void outbox_post_now(struct outbox *outbox, struct parcel *parcel)
{
    post_when_below(outbox, parcel, SIZE_MAX);
}

void outbox_post_json(struct outbox *outbox, json_t *value)
{
    size_t size = json_dumpb(value, NULL, 0, JSON_COMPACT);
    struct parcel *parcel = size > 0 ? parcel_new(size) : NULL;
    if (parcel) {
        parcel->opcode = MG_WEBSOCKET_OPCODE_TEXT;
        json_dumpb(value, (char *)parcel->data, size, JSON_COMPACT);
    }
    json_decref(value);
    outbox_post(outbox, parcel);
}

size_t outbox_size(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    size_t size = outbox->size;
    pthread_mutex_unlock(&outbox->lock);
    return size;
}

// What waits to go to a page through its WebSocket. A thread of its own does the writing, so that a
// page which is busy, or is waiting for a reply, holds up nothing else. Any thread may post.
#pragma once

#include "base/common.h"

#include <civetweb.h>
#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>

// A binary message starts with its kind: one of these, or the kind of the module's packet.
enum parcel_kind {
    PARCEL_PRINTED = 100, // part of what the module wrote to its standard output and error
    PARCEL_PICTURE,       // see screen.c
    PARCEL_SOUND,         // see presenter.c
};

// One WebSocket message.
struct parcel {
    struct parcel *next;
    int opcode;
    size_t size;
    _Alignas(double) uint8_t data[];
};

struct outbox {
    struct mg_connection *connection;
    pthread_t writer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct parcel *first, **end;
    size_t size; // of the parcels that wait, with their headers
    bool is_closed;
};

// A binary message to fill in, or null if there is no memory for it.
struct parcel *parcel_new(size_t size);

bool outbox_open(struct outbox *outbox, struct mg_connection *connection);

// Drops what waits and all that is posted later, and wakes those who wait for room.
void outbox_close(struct outbox *outbox);
// Closes it, and waits for its thread.
void outbox_free(struct outbox *outbox);

// Both take over the parcel, which may be null. The first waits while the outbox is full.
void outbox_post(struct outbox *outbox, struct parcel *parcel);
void outbox_post_now(struct outbox *outbox, struct parcel *parcel);

// As text, waiting while the outbox is full. It takes the reference.
void outbox_post_json(struct outbox *outbox, json_t *value);

size_t outbox_size(struct outbox *outbox);

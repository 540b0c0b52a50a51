// The packets between a page and its module (protocol/page.h).
//
// Those from the page are one stream of bytes, which comes through the WebSocket. But a page that
// waits for a reply stops its own thread, and its browser may then hold back what the page has just
// sent. So the request that asks for the reply repeats the end of the stream, and each byte goes to
// the module from wherever it comes first.
#pragma once

#include "programs/pnacl-serve/outbox.h"

struct conversation {
    int ours, modules;    // the ends of a socket, which is the module's standard input and output
    pthread_mutex_t lock; // for what follows
    pthread_cond_t changed;
    uint64_t position; // how much of the stream the module has been given
    bool is_feeding, has_ended;
    struct parcel *reply;
};

bool conversation_open(struct conversation *conversation);
void conversation_free(struct conversation *conversation);

// Ends the module's input and output, and wakes every thread that waits here.
void conversation_end(struct conversation *conversation);

// Gives the module the bytes that start at this position in the stream, once it has all before
// them.
void conversation_feed(struct conversation *conversation, uint64_t position, struct bytes bytes);

// Waits for the module's next PACKET_REPLY, which is for free(). Null if the module ends first.
struct parcel *conversation_take_reply(struct conversation *conversation);

// Passes on the module's packets until it ends, or breaks the protocol.
void conversation_relay(struct conversation *conversation, struct outbox *outbox);

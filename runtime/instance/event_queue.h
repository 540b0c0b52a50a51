// The events that an application has sent, and that its module has yet to be given.
#pragma once

#include "runtime/api.h"

#define EVENT_QUEUE_LIMIT 1024U

struct event_queue {
    pnacl_event *events; // a ring, made for the first event
    uint32_t first, count;
};

// The sandbox trusts what passes this. Messages are refused.
bool event_check(const pnacl_event *event, struct failure *failure);

// Copies only what the event's kind uses, and zeroes the rest. Whatever the application left unset
// may be old contents of its stack, which a sandbox must not see.
void event_copy_used_parts(pnacl_event *copy, const pnacl_event *event);

// Merges the event into the newest, if the module need not see both.
bool event_queue_add(struct event_queue *queue, const pnacl_event *event, struct failure *failure);

// Null if it is empty. The event is valid until the next is added.
const pnacl_event *event_queue_take(struct event_queue *queue);

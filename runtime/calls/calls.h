// The host's end of protocol/calls.h: all that an instance needs for calls in both directions.
// Whatever is read from a mailbox or a region is hostile.
//
// The files of this folder are layers, and each calls only those before it:
//
//   lane.c              takes turns with the sandbox, within a deadline
//   region.c            memory that both sides map
//   host_function.c     runs one of the application's functions for the guest
//   conversation.c      answers the guest's requests while a call of ours is running
//   function.c          calls one of the guest's functions
//   function_pointer.c  the same, through a C function pointer
//   calls.c             sets all of that up, and takes it down
#pragma once

#include "base/common.h"
#include "protocol/calls.h"
#include "runtime/api.h"
#include "runtime/sandbox_process.h"

struct lane {
    struct calls *calls;
    struct call_mailbox *_Atomic mailbox; // null until the guest connects
    _Atomic int offer;                    // the memfd of a CALL_MAP, until the sandbox asks for it
    pthread_mutex_t lock;
    _Atomic pthread_t owner; // the thread that is conversing; the rest is that thread's
    uint32_t depth;
    double deadline;
    bool is_finished;
    struct region *scratch[CALL_SCRATCH_COUNT];
};

struct calls {
    pnacl_instance *instance; // only to hand to host functions
    struct sandbox_process *sandbox;
    bool is_enabled;
    bool may_spin;           // false if the two sides would share one processor
    uint64_t largest_buffer; // that the guest's memory limit could hold
    struct host_function *host_functions;
    size_t host_function_count;
    struct lane lanes[CALL_LANE_COUNT];
    bool has_server;
    pthread_t server; // of the outward lane

    _Atomic uint64_t region_room; // the bytes that more regions may take
    _Atomic uint64_t copy_room;   // and more private copies of the guest's buffers

    pthread_mutex_t lock;   // guards the rest
    pthread_cond_t changed; // a lane has been connected, or the sandbox has gone
    _Atomic bool is_closed; // the sandbox has gone
    struct error last_words;
    struct region *regions;           // the newest first
    struct region *_Atomic abandoned; // freed by the application, and still mapped by the guest
    pnacl_function *functions;
};

// Whether or not this succeeds, calls_free must follow.
bool calls_open(struct calls *calls, pnacl_instance *instance, struct sandbox_process *sandbox,
                unsigned processors, const pnacl_instance_options *options,
                struct failure *failure);

// Answers a BROKER_CONNECT with 0 or an errno.
int calls_connect(struct calls *calls, uint32_t connection, int *descriptor);

// Makes the guest's pnacl_serve return.
bool calls_finish(struct calls *calls, double seconds, struct failure *failure);

// Once the sandbox has gone: wakes all who wait for it, and tells them how it ended.
void calls_close(struct calls *calls, const struct error *last_words);

void calls_free(struct calls *calls);

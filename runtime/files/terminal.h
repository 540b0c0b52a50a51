// The terminals among a guest's standard streams, if the application lets it change their modes.
#pragma once

#include "protocol/broker.h"
#include "runtime/pnacl.h"

#include <pthread.h>

struct terminal {
    int descriptor; // our own duplicate, or -1
    struct terminal_modes original, chosen;
};

struct terminals {
    pthread_mutex_t lock; // among the threads that change modes
    struct terminal streams[3];
    // The streams that the guest has changed, in the order of their first changes. Two of them may
    // be one terminal, so they are restored in the opposite order.
    uint8_t changed[3];
    _Atomic uint32_t changed_count;
    _Atomic bool is_over;
};

void terminals_open(struct terminals *terminals, const pnacl_instance_options *options);
void terminals_close(struct terminals *terminals);

// Carries out BROKER_SET_TERMINAL. Returns 0 or an errno.
int terminals_change(struct terminals *terminals, const struct broker_request *request);

// These two are safe in a signal handler.

// Puts the original modes back, and refuses changes from now on.
void terminals_restore(struct terminals *terminals);

// Sets the guest's modes again, after a shell has had the terminal for a while.
void terminals_resume(struct terminals *terminals);

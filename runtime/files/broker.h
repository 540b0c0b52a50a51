// Carries out the requests of protocol/broker.h, within a guest's tree. It is safe on any thread.
#pragma once

#include "runtime/files/handles.h"
#include "runtime/files/terminal.h"

struct broker {
    const struct tree *tree;
    struct terminals *terminals;
    struct broker_owner owner;
    bool measures_disk;
    _Atomic dev_t ordinary_device; // of a file system that is known not to be /proc
    struct handles handles;
};

// Null if there is no memory. The tree and the terminals must outlive it.
struct broker *broker_create(const struct tree *tree, struct terminals *terminals,
                             bool measures_disk);
void broker_free(struct broker *broker);

// How a reply reaches the sandbox. Both functions get the call, with its reply filled in.
struct delivery {
    void (*send_descriptors)(void *context, struct broker_call *call); // which are then closed
    void (*announce)(void *context, const struct broker_call *call);
    void *context;
};

// The call is in private memory.
void broker_serve(struct broker *broker, struct broker_call *call, const struct delivery *delivery);

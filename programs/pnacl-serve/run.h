// One instance of a module, from its pexe to its end, on a thread of its own.
#pragma once

#include "base/file.h"
#include "programs/pnacl-serve/conversation.h"
#include "programs/pnacl-serve/presenter.h"
#include "programs/pnacl-serve/site.h"

// What every run is given.
struct terms {
    struct site site;
    pnacl_instance_options limits; // only its limits are set
    uint64_t storage_limit;        // in bytes; past it, a new instance cannot change the storage
};

struct run {
    const struct terms *terms;
    struct outbox *outbox;
    json_t *start; // a reference to the command
    struct contents pexe;
    pthread_t thread;
    struct conversation conversation;
    struct presenter presenter;
    pthread_mutex_t lock; // for what follows
    pnacl_instance *instance;
    bool is_stopped;
};

// Takes over the pexe. Returns null if there are no means to start.
struct run *run_start(const struct terms *terms, struct outbox *outbox, json_t *start,
                      struct contents pexe);

// Acts on one of the page's later commands.
void run_obey(struct run *run, const json_t *command);

// Ends the instance, and does not wait.
void run_stop(struct run *run);
// Close the outbox first.
void run_free(struct run *run);

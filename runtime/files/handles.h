// The files and folders that the host keeps open for a guest, by number. It is safe on any thread.
#pragma once

#include "runtime/files/position.h"

#include <pthread.h>

struct handle {
    struct position position;
    bool is_folder;
    _Atomic uint32_t references;
};

struct handles {
    pthread_mutex_t lock;
    struct handle *table[BROKER_HANDLE_LIMIT];
    uint32_t lowest_free;
    int descriptor_limit; // none at or above this is kept
};

// The table starts as zeros.
bool handles_start(struct handles *handles, const struct tree *tree);
void handles_free(struct handles *handles);

// Takes over the position, and gives its number. Returns the handle, held, or null if there is no
// room for it.
struct handle *handles_add(struct handles *handles, struct position position, bool is_folder,
                           uint32_t *number);
bool handles_remove(struct handles *handles, uint32_t number);

// Null for a bad number. The handle stays open until it is released, even if it is removed.
struct handle *handles_hold(struct handles *handles, uint32_t number);
void handle_release(struct handle *handle);

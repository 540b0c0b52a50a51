// A code image that sandboxes have mapped and that only this process can write.
#pragma once

#include "image/writer.h"
#include "protocol/jit.h"

struct live_code {
    struct image_writer writer; // its bytes are null until it is open
    size_t capacity;
    uint32_t missing_count; // routines that can have code, and have none yet
};

// Gives the sealed descriptor for the sandboxes, whose image may grow by `room` bytes.
bool live_code_open(struct live_code *code, struct bytes image, size_t room, int *descriptor,
                    struct error *error);
void live_code_close(struct live_code *code);

// Hears of each routine that gets better code.
struct code_listener {
    void (*note)(void *context, const struct checked_unit *unit, uint32_t routine);
    void *context;
};

// Copies a delivery from a loader's output file, publishes it, and wakes the threads that wait.
bool live_code_install(struct live_code *code, const struct jit_delivery *delivery, int source,
                       struct code_listener listener, struct error *error);

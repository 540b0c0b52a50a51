// A code image that sandboxes have mapped and that only this process can write.
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "protocol/jit.h"

struct live_code {
    uint8_t *memory;
    size_t size, capacity;
};

// Gives the sealed descriptor for the sandboxes, whose image may grow by `room` bytes.
bool live_code_open(struct live_code *code, struct bytes image, size_t room, int *descriptor,
                    struct error *error);
void live_code_close(struct live_code *code);

// Checks an update, copies its code from the loader's file, patches, and wakes those that wait.
bool live_code_update(struct live_code *code, const struct jit_update *update, int source,
                      struct error *error);

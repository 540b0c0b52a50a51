// Reading the stream of commands. Everything is copied out of shared memory, once.
#pragma once

#include "renderer/renderer.h"

#include <string.h>

void input_start(batch_source *next_batch);
bool input_has_ended(void);

// The parts of input_read.
extern struct bytes input_batch; // what is left of it
void input_read_across_batches(void *to, size_t size);

// Past the end of the stream there are zeros.
static inline void input_read(void *to, size_t size)
{
    if (size > input_batch.size) {
        input_read_across_batches(to, size);
        return;
    }
    memcpy(to, input_batch.data, size);
    input_batch = (struct bytes){input_batch.data + size, input_batch.size - size};
    // Or the compiler might drop the copy, and read the shared memory again after a check.
    __asm__ volatile("" : : "r"(to) : "memory");
}

// Reads a command's array, which lasts until input_release_array. Its data is null if there was no
// room for it.
struct bytes input_read_array(void);
void input_release_array(void);

// These return the array's data if it is what the command needs. If not, they raise an error and
// return null. Where `may_be_absent`, an empty array stands for zeros.
const void *checked_array(struct bytes array, int64_t size, bool may_be_absent);
const char *checked_string(struct bytes array);

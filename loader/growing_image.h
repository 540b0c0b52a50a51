// The loader's copy of an image that guests are running. See protocol/jit.h.
#pragma once

#include "translator/llvm/compile.h"
#include "translator/llvm/link/linker.h"

#include <pthread.h>

// Any thread may use it. A failure ends the process.
struct growing_image {
    pthread_mutex_t lock;
    struct image image;
    struct linker linker;
};

// Carries on from the image in the output file, or writes a new one there.
void growing_image_open(struct growing_image *growing, const struct program *program,
                        const struct machine *machine);

enum image_tier growing_image_tier(struct growing_image *growing, uint32_t routine);
uint32_t growing_image_loop_block(struct growing_image *growing, uint32_t function);

// Compiles a unit of one routine, links it and has the host install it. Returns its code's offset.
uint32_t growing_image_add(struct growing_image *growing, struct compiler *compiler,
                           const struct unit *unit, enum image_tier tier);

// Offers a loop entry that was added earlier, in place of the function's current one.
void growing_image_offer_loop(struct growing_image *growing, uint32_t function,
                              struct image_loop_entry entry);

// How an image grows while guests run it.
//
//     sandbox --request--> host --order--> loader
//        ^                 |  ^--delivery--'
//        '--shared image---'
//
// A sandbox asks for a routine that has no code yet, and reports where baseline code spends its
// time. The host decides what to compile, and sends an order to one of its loaders. The loader
// appends a unit (see protocol/image.h) to its output file, and says where that is. The host copies
// the unit into the image, which it alone can write. Sandboxes and loaders may have been taken over
// by the pexe, so the host checks all that they send.
//
// These rules let guests run all the while, and let a loader be killed at any moment:
//
// - Code is never moved or freed, so a thread may stay in old code for as long as it likes.
// - A unit is in place, bound and inside the image's size before anything leads to it.
// - Then each of its routines is published by three stores, in this order: its stub's jump, its
//   `code` in the table of routines, and its `tier`. A thread that needs the routine waits on
//   `tier` as a futex, so it is that last store which wakes it, and the others are done by then.
// - A loop entry is published by one store, to its function's `loop_entry`. Nobody waits for it.
// - Units fit together whichever process made them, and in whichever run. Routine numbers, the
//   addresses of globals, frames, and the slots through which baseline code hands a call over to a
//   loop entry are all computed from the verified pexe alone, by code in translator/ that both
//   loaders share. The cache's key includes a hash of that code.
#pragma once

#include <stdint.h>

enum jit_request_kind {
    // The sandbox asks again now and then, as a full socket loses requests. If the routine never
    // will be compiled, the host sends the reason as text and shuts the socket down.
    JIT_COMPILE,
    JIT_HEAT,
};

// Where baseline code was running. protocol/heat.h says how much work each stands for.
struct jit_sample {
    uint32_t function;
    uint32_t block : 27; // the top of a loop, or zero for the function's entry
    uint32_t age : 5;    // the same call has given about 2^age samples, this one included
};

#define JIT_SAMPLES_IN_A_REQUEST 32

struct jit_request {
    uint32_t kind;
    uint32_t routine;                                    // for JIT_COMPILE
    struct jit_sample samples[JIT_SAMPLES_IN_A_REQUEST]; // for JIT_HEAT
};

#define JIT_ORDER_LIMIT 32

// The baseline compiler may deliver more than was ordered: what is likely to be called next.
struct jit_order {
    uint32_t number;     // for the host to know the delivery by
    uint32_t tier;       // enum image_tier
    uint32_t loop_block; // if not zero, the order is for a loop entry of its one routine
    // The routines have baseline code, so the loader need not deliver code that would be no better.
    uint32_t may_decline;
    uint32_t routine_count;
    uint32_t routines[JIT_ORDER_LIMIT];
};

struct jit_delivery {
    uint32_t number;       // of the order
    uint32_t offset, size; // of the unit in the output file; the size is zero if there is none
    uint32_t microseconds; // that compiling took
};

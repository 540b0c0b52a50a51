// How an image grows while guests run it.
//
// A sandbox sends requests to the host, which passes them to the loader. The loader appends code
// to its own copy of the image, in its output file, and sends an update. The host alone can write
// the image that the sandboxes have mapped: it copies the new bytes, then applies the patches. So
// the image is whole between updates, and the loader can be killed at any moment.
#pragma once

#include <stdint.h>

enum jit_request_kind {
    // The sandbox waits on the routine's `tier` as a futex, and asks again now and then. If the
    // routine never will be compiled, the host sends the reason as text and closes the socket.
    JIT_COMPILE,
    JIT_HEAT, // see RUNTIME_REPORT_HEAT; it may be dropped
};

// It is hostile.
struct jit_request {
    uint32_t kind;
    uint32_t routine;
    uint32_t block, earlier_reports;
};

// Eight aligned bytes, stored at once.
struct jit_patch {
    _Alignas(8) uint32_t offset;
    uint64_t value;
};

#define JIT_PATCH_LIMIT 4

// It is hostile too.
struct jit_update {
    uint32_t size; // of the image, with the new code
    uint32_t patch_count;
    struct jit_patch patches[JIT_PATCH_LIMIT];
    uint32_t routine, tier, loop_block; // what has changed, for the log
    uint32_t microseconds;              // that compiling took
};

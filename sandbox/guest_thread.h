// What the sandbox knows about each thread that runs guest code. sandbox/threads.h makes them.
#pragma once

#include "protocol/guest.h"

#include <stdbool.h>
#include <stddef.h>

// More than the C library takes from the top of a new thread's native stack.
#define THREAD_OVERHEAD ((size_t)32 * 1024)

struct guest_thread {
    struct guest_thread_state state;
    uintptr_t native_limit; // about the lowest usable address of the native stack
    uint32_t stack_top;     // of its guest stack
    uint32_t stack_guard;   // the page below its guest stack, or 0 if the guest made that stack
    uint32_t id;            // 0 for the first thread, and never used twice
    char *latest_entry;     // the frame of the innermost guest_call
    struct throw_site *throw_site;
};

// Null on a helper thread.
extern _Thread_local struct guest_thread *current_thread;

// Whether a fault at this address is an overflow of one of this thread's stacks.
bool thread_is_stack_guard(uintptr_t address);

// Guest threads. Each is a kernel thread with a native stack outside guest memory. The runtime may
// keep _Thread_local variables, use malloc and pthread mutexes, and start helper threads.
#pragma once

#include "protocol/guest.h"

#include <stdbool.h>
#include <stddef.h>

struct guest_thread {
    struct guest_thread_state state;
    uintptr_t native_limit; // about the lowest usable address of the native stack
    uint32_t id;            // 0 for the first thread, and never used twice
};

// Null on a helper thread.
extern _Thread_local struct guest_thread *current_thread;

// Makes this the first guest thread, with new stacks, and calls `body` on it.
_Noreturn void threads_start(void (*body)(void));

// Starts a thread in a guest function, after storing its id at `id_address` unless that is zero.
// Returns 0 or an errno.
int thread_create(uint32_t function, uint32_t stack_top, uint32_t thread_pointer,
                  uint32_t id_address);

// Ends this thread, or the run if it is the last. Clears the guest word at `flag` unless that is 0.
_Noreturn void thread_exit(uint32_t flag);

// Starts a detached thread that runs no guest code, and counts as neither running nor blocked.
bool thread_start_helper(void *(*body)(void *), void *argument);

// Whether a fault at this address is an overflow of one of this thread's stacks.
bool thread_is_stack_guard(uintptr_t address);

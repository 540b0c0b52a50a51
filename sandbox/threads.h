// Guest threads. Each is a kernel thread with a native stack outside guest memory. The IRT may
// keep _Thread_local variables, use malloc and pthread mutexes, and start helper threads.
#pragma once

#include "sandbox/guest_thread.h"
#include "sandbox/native_thread.h"

// Makes this the first guest thread, with new stacks, and calls `body` on it.
_Noreturn void threads_start(void (*body)(void));

// Starts a thread in a guest function, after storing its id at `id_address` unless that is zero.
// Returns 0 or an errno.
int thread_create(uint32_t function, uint32_t stack_top, uint32_t thread_pointer,
                  uint32_t id_address);

// Asks for larger native stacks than usual, for the threads that are started from now on.
void threads_set_native_stack_size(uint32_t size);

// Ends this thread, or the run if it is the last. Clears the guest word at `flag` unless that is 0.
_Noreturn void thread_exit(uint32_t flag);

// Threads of the kernel's, whether or not they will run guest code. All are detached.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool thread_start_native(void *(*body)(void *), void *argument, size_t stack_size);

// Starts one that runs no guest code, and counts as neither running nor blocked.
static inline bool thread_start_helper(void *(*body)(void *), void *argument)
{
    return thread_start_native(body, argument, (size_t)8 << 20);
}

#pragma once

#include "base/common.h"

#include <pthread.h>
#include <stdbool.h>

// Starts a thread that may run LLVM, which recurses as deep as a function's expressions go.
static inline bool start_compiler_thread(pthread_t *thread, void *(*run)(void *), void *data)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)64 * MIB);
    errno = pthread_create(thread, &attributes, run, data);
    pthread_attr_destroy(&attributes);
    return errno == 0;
}

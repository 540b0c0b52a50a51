// NaCl's timespec and timeval, which differ only in the unit of the fraction.
#pragma once

#include "sandbox/memory.h"
#include "sandbox/waits.h"

struct guest_time {
    int64_t seconds;
    int32_t fraction;
    int32_t padding;
};

// Reads a timespec as nanoseconds, which saturate at NO_DEADLINE and at -1. Returns 0 or an
// errno.
static inline int read_guest_timespec(uint32_t address, int64_t *nanoseconds)
{
    struct guest_time time;
    if (!guest_read(address, &time, sizeof time))
        return EFAULT;
    if (time.fraction < 0 || time.fraction >= NANOSECONDS_PER_SECOND)
        return EINVAL;
    bool is_far = time.seconds >= NO_DEADLINE / NANOSECONDS_PER_SECOND;
    *nanoseconds = time.seconds < 0 ? -1
                   : is_far         ? NO_DEADLINE
                                    : time.seconds * NANOSECONDS_PER_SECOND + time.fraction;
    return 0;
}

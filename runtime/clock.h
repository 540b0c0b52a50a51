// Times are seconds. A deadline is on the monotonic clock, and INFINITY if there is none.
#pragma once

#include "runtime/pnacl.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

// 0 if the clock's process has gone.
double clock_read(clockid_t clock);

static inline double seconds_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

// For a time that the application gave. PNACL_FOREVER never passes. Any other negative time, as is
// left when its own deadline has gone by, has passed already; and so has one that is not a number.
static inline double deadline_after(double seconds)
{
    if (seconds == PNACL_FOREVER)
        return INFINITY;
    return seconds > 0 ? seconds_now() + seconds : 0;
}

// How long to sleep towards a deadline. It is cut to a day, so the sleeper must check the clock.
struct timespec clock_time_until(double deadline);

// As poll, and carries on after signals. Returns 0 only once the deadline has passed.
int poll_until(struct pollfd *descriptors, nfds_t count, double deadline);

bool mutex_lock_until(pthread_mutex_t *lock, double deadline);

// Waits once, and perhaps for less. Returns false, at once, if the deadline has passed.
bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);

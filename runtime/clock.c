#include "runtime/clock.h"

#include "base/clock.h"

#include <errno.h>

#define LONGEST_SLEEP 86400.0

double clock_read(clockid_t clock)
{
    return (double)clock_now(clock) / NANOSECONDS_PER_SECOND;
}

static struct timespec to_timespec(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
}

struct timespec clock_time_until(double deadline)
{
    double seconds = deadline - seconds_now();
    return to_timespec(seconds > LONGEST_SLEEP ? LONGEST_SLEEP : seconds > 0 ? seconds : 0);
}

int poll_until(struct pollfd *descriptors, nfds_t count, double deadline)
{
    for (;;) {
        struct timespec pause = clock_time_until(deadline);
        int ready = ppoll(descriptors, count, isinf(deadline) ? NULL : &pause, NULL);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready;
        if (seconds_now() >= deadline)
            return 0;
    }
}

static struct timespec next_wake_up(double deadline)
{
    double latest = seconds_now() + LONGEST_SLEEP;
    return to_timespec(deadline < latest ? deadline : latest);
}

bool mutex_lock_until(pthread_mutex_t *lock, double deadline)
{
    for (int busy = pthread_mutex_trylock(lock); busy;) {
        if (seconds_now() >= deadline)
            return false;
        struct timespec end = next_wake_up(deadline);
        busy = pthread_mutex_clocklock(lock, CLOCK_MONOTONIC, &end);
    }
    return true;
}

bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    if (seconds_now() >= deadline)
        return false;
    struct timespec end = next_wake_up(deadline);
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &end);
    return true;
}

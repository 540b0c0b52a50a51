#include "clocks.h"

#include "interfaces.h"

#include <features.h>
#include <pthread_impl.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <syscall.h>

enum {
    NANOSECONDS = 1000000000,
    TICKS_PER_SECOND = 100
};

// These are the ids that clock_getcpuclockid and pthread_getcpuclockid make.
#define PROCESS_CLOCK(process) ((-(process) - 1) * 8 + 2)
#define THREAD_CLOCK(thread) ((-(thread) - 1) * 8 + 6)

// The IRT numbers its four clocks as Linux does. It cannot read another thread's.
int __nearest_clock(int clock)
{
    switch (clock) {
    case CLOCK_REALTIME_COARSE: return CLOCK_REALTIME;
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME: return CLOCK_MONOTONIC;
    case PROCESS_CLOCK(0): return CLOCK_PROCESS_CPUTIME_ID;
    default: break;
    }
    if (clock < 0 && clock == PROCESS_CLOCK(__nacl_getpid()))
        return CLOCK_PROCESS_CPUTIME_ID;
    return clock < 0 && clock == THREAD_CLOCK(__pthread_self()->tid) ? CLOCK_THREAD_CPUTIME_ID
                                                                     : clock;
}

long __nacl_clock_gettime(int clock, struct timespec *time)
{
    return IRT(clock.gettime, __nearest_clock(clock), time);
}

long __nacl_clock_getres(int clock, struct timespec *resolution)
{
    return IRT(clock.getres, __nearest_clock(clock), resolution);
}

long __nacl_clock_settime(int clock, const struct timespec *time)
{
    return clock == CLOCK_REALTIME && __is_duration(time) ? -EPERM : -EINVAL;
}

bool __is_duration(const struct timespec *time)
{
    return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NANOSECONDS;
}

int64_t __nanoseconds_of(struct timespec time)
{
    return time.tv_sec < INT64_MAX / NANOSECONDS ? time.tv_sec * NANOSECONDS + time.tv_nsec
                                                 : INT64_MAX;
}

struct timespec __timespec_from(int64_t nanoseconds)
{
    if (nanoseconds < 0)
        return (struct timespec){0};
    return (struct timespec){.tv_sec = nanoseconds / NANOSECONDS,
                             .tv_nsec = (long)(nanoseconds % NANOSECONDS)};
}

int64_t __nanoseconds_now(int clock)
{
    struct timespec now = {0};
    __nacl_clock_gettime(clock, &now);
    return __nanoseconds_of(now);
}

struct timespec __deadline_after(int clock, struct timespec duration)
{
    struct timespec deadline = {0};
    __nacl_clock_gettime(clock, &deadline);
    deadline.tv_sec += duration.tv_sec < INT32_MAX ? duration.tv_sec : INT32_MAX;
    deadline.tv_nsec += duration.tv_nsec;
    if (deadline.tv_nsec >= NANOSECONDS) {
        deadline.tv_nsec -= NANOSECONDS;
        deadline.tv_sec++;
    }
    return deadline;
}

long __nacl_sleep(int clock, int flags, const struct timespec *time, struct timespec *left_or_null,
                  int manner)
{
    clock = __nearest_clock(clock);
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return clock == CLOCK_PROCESS_CPUTIME_ID ? -ENOTSUP : -EINVAL;
    if (!__is_duration(time))
        return -EINVAL;
    struct timespec left = *time;
    if (flags & TIMER_ABSTIME)
        left = __timespec_from(__nanoseconds_of(*time) - __nanoseconds_now(clock));
    long result = WAITING(manner, IRT(basic.nanosleep, &left, &left));
    if (result == -EINTR && left_or_null && !(flags & TIMER_ABSTIME))
        *left_or_null = left;
    return result;
}

int pause(void)
{
    const struct timespec long_time = {.tv_sec = INT32_MAX};
    long result = 0;
    while (result == 0)
        result = __nacl_sleep(CLOCK_MONOTONIC, 0, &long_time, NULL, WAIT_CANCELS);
    return (int)__syscall_ret((unsigned long)result);
}

// All processor time counts as the user's.
int getrusage(int who, struct rusage *usage)
{
    struct timespec time = {0};
    int clock = who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
    long result = who == RUSAGE_CHILDREN ? 0 : __nacl_clock_gettime(clock, &time);
    *usage = (struct rusage){.ru_utime = {time.tv_sec, time.tv_nsec / 1000}};
    return (int)__syscall_ret((unsigned long)result);
}

static clock_t ticks(int clock)
{
    struct timespec time = {0};
    __nacl_clock_gettime(clock, &time);
    return (clock_t)(time.tv_sec * TICKS_PER_SECOND +
                     time.tv_nsec / (NANOSECONDS / TICKS_PER_SECOND));
}

clock_t times(struct tms *usage)
{
    if (usage)
        *usage = (struct tms){.tms_utime = ticks(CLOCK_PROCESS_CPUTIME_ID)};
    return ticks(CLOCK_MONOTONIC);
}

#include "clocks.h"

#include "interfaces.h"

#include <features.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <syscall.h>

enum {
    NANOSECONDS = 1000000000,
    TICKS_PER_SECOND = 100
};

// The IRT numbers its four clocks as Linux does.
static int nearest_clock(int clock)
{
    switch (clock) {
    case CLOCK_REALTIME_COARSE: return CLOCK_REALTIME;
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME: return CLOCK_MONOTONIC;
    default: return clock;
    }
}

long __nacl_clock_gettime(int clock, struct timespec *time)
{
    return IRT(clock.gettime, nearest_clock(clock), time);
}

long __nacl_clock_getres(int clock, struct timespec *resolution)
{
    return IRT(clock.getres, nearest_clock(clock), resolution);
}

struct timespec __deadline_after(struct timespec duration)
{
    struct timespec deadline = {0};
    __nacl_clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += duration.tv_sec < INT32_MAX ? duration.tv_sec : INT32_MAX;
    deadline.tv_nsec += duration.tv_nsec;
    if (deadline.tv_nsec >= NANOSECONDS) {
        deadline.tv_nsec -= NANOSECONDS;
        deadline.tv_sec++;
    }
    return deadline;
}

long __sleep_duration(int clock, int flags, const struct timespec *time, struct timespec *duration)
{
    if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= NANOSECONDS)
        return -EINVAL;
    *duration = *time;
    if (!(flags & TIMER_ABSTIME))
        return 0;
    struct timespec now;
    long result = __nacl_clock_gettime(clock, &now);
    if (result)
        return result;
    duration->tv_sec -= now.tv_sec;
    duration->tv_nsec -= now.tv_nsec;
    if (duration->tv_nsec < 0) {
        duration->tv_nsec += NANOSECONDS;
        duration->tv_sec--;
    }
    if (duration->tv_sec < 0)
        *duration = (struct timespec){0};
    return 0;
}

// No signal can interrupt a sleep, so there is never time left over.
long __nacl_sleep(int clock, int flags, const struct timespec *time)
{
    struct timespec duration, left;
    return __sleep_duration(clock, flags, time, &duration)
               ?: IRT(basic.nanosleep, &duration, &left);
}

weak_alias(__nacl_sleep, __nacl_cancellable_sleep);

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

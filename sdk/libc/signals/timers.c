// POSIX's timers, and the three interval timers of setitimer and alarm. The signal thread fires
// them.
#include "signals.h"

#include "../system/clocks.h"

#include <stdlib.h>
#include <sys/time.h>
#include <syscall.h>

enum {
    INTERVAL_TIMERS = 3,
    TIMER_LIMIT = INTERVAL_TIMERS + 256,
};

// A processor's clock cannot be waited for, so it is read at least this far apart.
#define SHORTEST_CPU_WAIT INT64_C(1000000)

static struct timer {
    bool is_in_use;
    clockid_t clock;
    int64_t expiry, interval; // an expiry of 0 means that it is not set
    int overrun;
    struct sigevent event;
    pthread_attr_t attributes; // for SIGEV_THREAD
} timers[TIMER_LIMIT];

static int timer_count = INTERVAL_TIMERS; // none past this has ever been used

struct notification {
    void (*function)(union sigval);
    union sigval value;
};

static int finish(long result)
{
    return (int)__syscall_ret((unsigned long)result);
}

static void *call_function(void *argument)
{
    struct notification notification = *(struct notification *)argument;
    free(argument);
    notification.function(notification.value);
    return NULL;
}

// `fired` is a copy, since the lock is not held.
static void notify(struct timer *timer, const struct timer *fired, int overrun)
{
    const struct sigevent *event = &fired->event;
    if (event->sigev_notify == SIGEV_THREAD) {
        pthread_t thread;
        struct notification *notification = malloc(sizeof *notification);
        if (!notification)
            return;
        *notification = (struct notification){event->sigev_notify_function, event->sigev_value};
        timer->overrun = overrun;
        if (pthread_create(&thread, &fired->attributes, call_function, notification) != 0)
            free(notification);
    } else if (timer < timers + INTERVAL_TIMERS) {
        __send_signal((struct sent_signal){.number = event->sigev_signo, .code = SI_KERNEL});
    } else if (event->sigev_notify != SIGEV_NONE) {
        int thread = event->sigev_notify == SIGEV_THREAD_ID ? event->sigev_notify_thread_id : 0;
        __send_signal((struct sent_signal){event->sigev_signo, SI_TIMER, thread, event->sigev_value,
                                           overrun, .timer_overrun = &timer->overrun});
    }
}

// Moves the expiry past now, and returns how many times the timer has expired.
static int64_t advance(struct timer *timer, int64_t now)
{
    if (timer->expiry == 0 || timer->expiry > now)
        return 0;
    int64_t count = timer->interval ? (now - timer->expiry) / timer->interval + 1 : 1;
    if (timer->interval == 0)
        timer->expiry = 0;
    else if (__builtin_add_overflow(timer->expiry, count * timer->interval, &timer->expiry))
        timer->expiry = NEVER;
    return count;
}

static int64_t time_to_wait(const struct timer *timer, int64_t now)
{
    int64_t left = timer->expiry - now;
    if (timer->clock != CLOCK_PROCESS_CPUTIME_ID)
        return left;
    left /= libc.threads_minus_1 > 1 ? libc.threads_minus_1 : 1; // they may all be running
    return left > SHORTEST_CPU_WAIT ? left : SHORTEST_CPU_WAIT;
}

static int64_t fire_timers(void)
{
    int64_t next = NEVER;
    for (struct timer *timer = timers; timer < timers + timer_count; timer++) {
        __lock_signals();
        int64_t now = timer->expiry ? __nanoseconds_now(timer->clock) : 0;
        int64_t count = advance(timer, now), deadline;
        struct timer fired = *timer;
        __unlock_signals();
        if (fired.expiry != 0 &&
            !__builtin_add_overflow(__nanoseconds_now(CLOCK_MONOTONIC), time_to_wait(&fired, now),
                                    &deadline) &&
            deadline < next)
            next = deadline;
        if (count > 0)
            notify(timer, &fired, count <= INT_MAX ? (int)count - 1 : INT_MAX);
    }
    return next;
}

// Needs the lock. A timer that is due and has not fired yet still counts as set.
static struct itimerspec setting_of(const struct timer *timer)
{
    int64_t left = timer->expiry ? timer->expiry - __nanoseconds_now(timer->clock) : 0;
    if (timer->expiry && left < 1000)
        left = 1000;
    return (struct itimerspec){__timespec_from(timer->interval), __timespec_from(left)};
}

static long set_timer(struct timer *timer, bool is_absolute, const struct itimerspec *setting,
                      struct itimerspec *old)
{
    if (!__is_duration(&setting->it_value) || !__is_duration(&setting->it_interval))
        return -EINVAL;
    int64_t expiry = __nanoseconds_of(setting->it_value);
    long result = expiry ? __start_signal_thread() : 0;
    if (result)
        return result;
    if (expiry && !is_absolute)
        expiry = __nanoseconds_of(__deadline_after(timer->clock, setting->it_value));
    __fire_timers = fire_timers;
    __lock_signals();
    if (old)
        *old = setting_of(timer);
    timer->expiry = expiry;
    timer->interval = __nanoseconds_of(setting->it_interval);
    __unlock_signals();
    if (expiry)
        __posix.end_await();
    return 0;
}

static struct timer *find_timer(timer_t id)
{
    uintptr_t index = (uintptr_t)id;
    bool is_valid = index >= INTERVAL_TIMERS && index < TIMER_LIMIT && timers[index].is_in_use;
    return is_valid ? &timers[index] : NULL;
}

static bool is_valid_event(const struct sigevent *event)
{
    if (event->sigev_notify == SIGEV_SIGNAL || event->sigev_notify == SIGEV_THREAD_ID)
        return event->sigev_signo > 0 && event->sigev_signo < _NSIG;
    return event->sigev_notify == SIGEV_NONE || event->sigev_notify == SIGEV_THREAD;
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *id)
{
    struct timer new = {.is_in_use = true, .clock = __nearest_clock(clock)};
    if (new.clock == CLOCK_THREAD_CPUTIME_ID) // only the thread itself can read that
        return finish(-ENOTSUP);
    if (__nacl_clock_getres(clock, NULL) != 0 || (event && !is_valid_event(event)))
        return finish(-EINVAL);
    if (!__has_posix())
        return finish(-ENOSYS);
    if (event && event->sigev_notify == SIGEV_THREAD && event->sigev_notify_attributes)
        new.attributes = *event->sigev_notify_attributes;
    else
        pthread_attr_init(&new.attributes);
    pthread_attr_setdetachstate(&new.attributes, PTHREAD_CREATE_DETACHED);
    __lock_signals();
    int index = INTERVAL_TIMERS;
    while (index < TIMER_LIMIT && timers[index].is_in_use)
        index++;
    if (index < TIMER_LIMIT) {
        new.event = event
                        ? *event
                        : (struct sigevent){.sigev_signo = SIGALRM, .sigev_value.sival_int = index};
        timers[index] = new;
        if (index == timer_count)
            timer_count++;
        *id = (timer_t)(uintptr_t)index;
    }
    __unlock_signals();
    return finish(index < TIMER_LIMIT ? 0 : -EAGAIN);
}

int timer_delete(timer_t id)
{
    __lock_signals();
    struct timer *timer = find_timer(id);
    if (timer) {
        __discard_timer_signal(&timer->overrun);
        *timer = (struct timer){0};
    }
    __unlock_signals();
    return finish(timer ? 0 : -EINVAL);
}

int timer_settime(timer_t id, int flags, const struct itimerspec *setting, struct itimerspec *old)
{
    struct timer *timer = find_timer(id);
    return finish(timer ? set_timer(timer, flags & TIMER_ABSTIME, setting, old) : -EINVAL);
}

int timer_gettime(timer_t id, struct itimerspec *setting)
{
    __lock_signals();
    const struct timer *timer = find_timer(id);
    if (timer)
        *setting = setting_of(timer);
    __unlock_signals();
    return finish(timer ? 0 : -EINVAL);
}

int timer_getoverrun(timer_t id)
{
    const struct timer *timer = find_timer(id);
    return timer ? timer->overrun : finish(-EINVAL);
}

static bool is_valid_timeval(struct timeval time)
{
    return time.tv_sec >= 0 && time.tv_usec >= 0 && time.tv_usec < 1000000;
}

static struct timespec timespec_from_timeval(struct timeval time)
{
    int64_t seconds = time.tv_sec < INT32_MAX ? time.tv_sec : INT32_MAX;
    return __timespec_from(seconds * 1000000000 + time.tv_usec * 1000);
}

static struct itimerval in_microseconds(struct itimerspec setting)
{
    return (struct itimerval){{setting.it_interval.tv_sec, setting.it_interval.tv_nsec / 1000},
                              {setting.it_value.tv_sec, setting.it_value.tv_nsec / 1000}};
}

// All processor time counts as the user's, so the last two differ only in their signals.
int setitimer(int which, const struct itimerval *setting, struct itimerval *old)
{
    static const int signals[] = {SIGALRM, SIGVTALRM, SIGPROF};
    if ((unsigned)which >= INTERVAL_TIMERS || !is_valid_timeval(setting->it_interval) ||
        !is_valid_timeval(setting->it_value))
        return finish(-EINVAL);
    struct timer *timer = &timers[which];
    timer->clock = which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    timer->event.sigev_signo = signals[which];
    struct itimerspec new = {timespec_from_timeval(setting->it_interval),
                             timespec_from_timeval(setting->it_value)};
    struct itimerspec before = {0};
    long result = set_timer(timer, false, &new, &before);
    if (!result && old)
        *old = in_microseconds(before);
    return finish(result);
}

int getitimer(int which, struct itimerval *setting)
{
    if ((unsigned)which >= INTERVAL_TIMERS)
        return finish(-EINVAL);
    __lock_signals();
    *setting = in_microseconds(setting_of(&timers[which]));
    __unlock_signals();
    return 0;
}

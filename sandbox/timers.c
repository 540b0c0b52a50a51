#include "sandbox/timers.h"

#include "base/clock.h"
#include "sandbox/control.h"

#include <signal.h>
#include <sys/resource.h>

#define CROWD_SIZE 16

static void kill_after(clockid_t clock, uint64_t nanoseconds)
{
    if (nanoseconds == SANDBOX_UNLIMITED)
        return;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec time = {.it_value = {(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                                           (long)(nanoseconds % NANOSECONDS_PER_SECOND)}};
    timer_t timer;
    if (timer_create(clock, &event, &timer) != 0 || timer_settime(timer, 0, &time, NULL) != 0)
        end_with_errno("set a timer for a time limit");
}

void timers_start(void)
{
    kill_after(CLOCK_MONOTONIC, control_settings()->time_limit);
    kill_after(CLOCK_PROCESS_CPUTIME_ID, control_settings()->cpu_time_limit);
}

// It fails only if the user has chosen a lower priority already.
void timers_make_way(void)
{
    if (control_settings()->cpu_time_limit != SANDBOX_UNLIMITED && live_thread_count() > CROWD_SIZE)
        setpriority(PRIO_PROCESS, 0, SANDBOX_CROWD_NICENESS);
}

// Virtual time stands still while any guest thread runs. When all are blocked, the timekeeper moves
// it to the earliest deadline, wakes that one thread, and waits for the next standstill. So threads
// that time out take turns, in an order that does not depend on the machine. A frame takes 1/60 s
// because its completion is one more timer: see irt/pepper/display.c.
//
// A thread that computes for ever would stop the clock for all the others. So if no standstill
// comes for long, time goes on at its real speed until one does. Such a run does not repeat.
#include "irt/timekeeper.h"

#include "irt/idle.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"
#include "sandbox/native_thread.h"

// Processor time does not depend on the machine's load. The longer patience is for a thread that
// waits in the kernel, and so counts as running.
#define PATIENCE_IN_PROCESSOR_TIME (3 * NANOSECONDS_PER_SECOND)
#define PATIENCE_IN_REAL_TIME (30 * NANOSECONDS_PER_SECOND)

// Before a jump past IDLE_HORIZON, the run gets this long to end, as it would in real time.
#define PAUSE_BEFORE_LONG_JUMP (NANOSECONDS_PER_SECOND / 10)

static void pass_one_frame(void)
{
    int64_t target = guest_clock_now(CLOCK_MONOTONIC) + FRAME_PERIOD;
    guest_clock_advance_to(target);
    waits_expire_all_due();
}

static void wait_while_guest_runs(uint32_t seen)
{
    int64_t processor_limit = clock_now(CLOCK_PROCESS_CPUTIME_ID) + PATIENCE_IN_PROCESSOR_TIME;
    int64_t real_limit = clock_now(CLOCK_MONOTONIC) + PATIENCE_IN_REAL_TIME;
    while (!wait_for_standstill(seen, FRAME_PERIOD))
        if (clock_now(CLOCK_PROCESS_CPUTIME_ID) > processor_limit ||
            clock_now(CLOCK_MONOTONIC) > real_limit)
            pass_one_frame();
}

// Returns false if no thread waits for a time.
static bool wake_next_thread(uint32_t seen, int64_t deadline)
{
    int64_t unused;
    if (deadline > clock_now(CLOCK_MONOTONIC) + IDLE_HORIZON &&
        (wait_for_standstill(seen, PAUSE_BEFORE_LONG_JUMP) || !waits_all_blocked(&unused)))
        return true;
    return waits_expire_earliest();
}

static void *keep_time(void *unused)
{
    for (;;) {
        uint32_t seen = standstill_count();
        int64_t deadline;
        if (!waits_all_blocked(&deadline))
            wait_while_guest_runs(seen);
        else if (!wake_next_thread(seen, deadline))
            wait_for_standstill(seen, FRAME_PERIOD);
    }
    return unused;
}

void timekeeper_start(void)
{
    guest_clock_make_virtual();
    idle_watch();
    if (!thread_start_helper(keep_time, NULL))
        end_with_message(SANDBOX_FAILED, "cannot start the thread that keeps virtual time");
}

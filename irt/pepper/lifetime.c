// In Chrome a module ran until its page was closed. Here nobody closes a page, so the run ends when
// nothing more can happen: input has ended, and every guest thread is waiting.
#include "irt/pepper/lifetime.h"

#include "irt/pepper/frames.h"
#include "sandbox/control.h"
#include "sandbox/threads.h"
#include "sandbox/waits.h"

static _Atomic uint32_t standstills; // how many times the last running thread has blocked
static struct error failure;         // its message is empty unless fail_soon was called

static void note_standstill(void)
{
    standstills++;
    wake_waiters(&standstills, UINT32_MAX);
}

void wait_until_idle(int64_t horizon, int64_t patience)
{
    int64_t give_up = patience == NO_DEADLINE ? patience : clock_now(CLOCK_MONOTONIC) + patience;
    for (;;) {
        uint32_t seen = standstills;
        int64_t deadline;
        bool blocked = waits_all_blocked(&deadline);
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if ((blocked && deadline > now + horizon) || now >= give_up)
            return;
        wait_on(&standstills, seen, CLOCK_MONOTONIC, give_up);
    }
}

static void wind_up(void)
{
    save_waiting_frame();
    if (failure.message[0])
        end_with_message(SANDBOX_FAILED, "%s", failure.message);
}

// Chrome ended a NaCl module's process without calling DidDestroy or PPP_ShutdownModule, so few
// modules survive those calls.
void end_run(void)
{
    wind_up();
    end_with_exit(0);
}

static void before_exit(void)
{
    pepper_lock(); // never released, so that no other thread is cut off in mid-message
    wind_up();
}

void lifetime_start(void)
{
    waits_observe_idle(note_standstill);
    irt_before_exit(before_exit);
}

static void *end_after_replies(void *unused)
{
    (void)unused;
    wait_until_idle(NANOSECONDS_PER_SECOND, NANOSECONDS_PER_SECOND);
    pepper_lock();
    end_run();
}

void fail_soon(const struct error *error)
{
    failure = *error;
    if (!thread_start_helper(end_after_replies, NULL))
        end_run();
}

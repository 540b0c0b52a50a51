// In Chrome a module ran until its page was closed. Here nobody closes a page, so the run ends when
// nothing more can happen: input has ended, and every guest thread is waiting.
#include "irt/pepper/lifetime.h"

#include "irt/pepper/frames.h"
#include "sandbox/control.h"
#include "sandbox/threads.h"
#include "sandbox/waits.h"

static _Atomic uint32_t input_has_ended;
static struct error failure; // its message is empty unless fail_soon was called

void lifetime_wait_for_end(void)
{
    input_has_ended = true;
    while (control_settings()->pepper.player & PLAYER_IS_INTERACTIVE)
        wait_on(&input_has_ended, true, CLOCK_MONOTONIC, NO_DEADLINE);
    wait_until_idle(IDLE_HORIZON, NO_DEADLINE);
}

bool lifetime_input_has_ended(void)
{
    return input_has_ended;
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
    idle_watch();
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

#include "irt/idle.h"

static _Atomic uint32_t standstills;

static void note_standstill(void)
{
    standstills++;
    wake_waiters(&standstills, UINT32_MAX);
}

void idle_watch(void)
{
    waits_observe_idle(note_standstill);
}

uint32_t standstill_count(void)
{
    return standstills;
}

bool wait_for_standstill(uint32_t seen, int64_t patience)
{
    wait_on(&standstills, seen, CLOCK_MONOTONIC, clock_now(CLOCK_MONOTONIC) + patience);
    return standstills != seen;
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

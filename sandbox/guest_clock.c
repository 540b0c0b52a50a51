#include "sandbox/guest_clock.h"

#include <stdatomic.h>

#define CALENDAR_START (1420070400 * NANOSECONDS_PER_SECOND) // 2015-01-01 00:00 UTC

#define FREE_TURNS 100000
#define TURN_DURATION 1000 // nanoseconds

static _Atomic int64_t virtual_time; // on CLOCK_MONOTONIC; zero if time is real

void guest_clock_make_virtual(void)
{
    virtual_time = VIRTUAL_TIME_START;
}

bool guest_clock_is_virtual(void)
{
    return virtual_time != 0;
}

int64_t guest_clock_now(clockid_t clock)
{
    int64_t now = virtual_time;
    if (now == 0)
        return clock_now(clock);
    if (clock == CLOCK_MONOTONIC)
        return now;
    return now - VIRTUAL_TIME_START + (clock == CLOCK_REALTIME ? CALENDAR_START : 0);
}

int64_t guest_clock_read(clockid_t clock)
{
    guest_clock_note_turns(1);
    return guest_clock_now(clock);
}

void guest_clock_note_turns(uint32_t turns)
{
    static _Thread_local int64_t instant;
    static _Thread_local uint64_t turns_made;
    int64_t now = virtual_time;
    if (now == 0)
        return;
    turns_made = (now == instant ? turns_made : 0) + turns;
    instant = turns_made > FREE_TURNS ? now + (int64_t)turns * TURN_DURATION : now;
    guest_clock_advance_to(instant);
}

void guest_clock_advance_to(int64_t time)
{
    int64_t target = time < VIRTUAL_TIME_END ? time : VIRTUAL_TIME_END;
    int64_t now = virtual_time;
    while (now != 0 && now < target && !atomic_compare_exchange_weak(&virtual_time, &now, target))
        continue;
}

int64_t guest_clock_to_real(int64_t time)
{
    int64_t now = virtual_time;
    if (now == 0 || time > VIRTUAL_TIME_END)
        return time;
    return clock_now(CLOCK_MONOTONIC) + (time > now ? time - now : 0);
}

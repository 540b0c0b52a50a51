// Blocking and waking, with an exact count of the guest threads that can run. Guest futexes and
// sleeps go through here, and so must any wait of the IRT's that should count as blocked.
#pragma once

#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// Deadlines are in nanoseconds.
#define NO_DEADLINE INT64_MAX

// Blocks while the word, in guest memory or not, holds `expected`. The deadline is absolute, on
// CLOCK_MONOTONIC or CLOCK_REALTIME. Returns 0 once woken (never spuriously), EAGAIN or ETIMEDOUT.
int wait_on(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock, int64_t deadline);

// The same, with a deadline on the guest's clock. If that is virtual, the wait times out only by
// one of the next two functions, even if the deadline has passed.
int wait_in_guest_time(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock,
                       int64_t deadline);

// Advances virtual time to the earliest deadline, and times out that one wait; of equals, that of
// the oldest thread. False if there is none.
bool waits_expire_earliest(void);
void waits_expire_all_due(void);

// Wakes up to `limit` waiters, the oldest first, and returns how many. They count as running from
// this moment. With no waiter it makes no system call.
uint32_t wake_waiters(const _Atomic uint32_t *word, uint32_t limit);

// Whether at one instant during the call all guest threads, other than the caller, were in wait_on.
// If so, gives the earliest of their deadlines on the real CLOCK_MONOTONIC, or NO_DEADLINE.
bool waits_all_blocked(int64_t *earliest_deadline);

// From now on, a guest thread that blocks or ends and so leaves none running first calls the
// observer, with no lock of this file held. The observer may call waits_all_blocked and
// wake_waiters, or end the process, but must not wait.
void waits_observe_idle(void (*observer)(void));

// A thread is counted by its creator, and marks itself once it runs. Work that is done for the
// guest elsewhere, and that will wake it, is counted in the same way.
void waits_count_running(void);
void waits_count_stopped(void);
void waits_set_guest_thread(bool is_guest);

// Noticing that the guest has nothing to do. A standstill is a moment at which the last of its
// running threads blocks.
#pragma once

#include "sandbox/waits.h"

// A thread that is blocked for longer than this is taken to be waiting for ever, and does not keep
// a Pepper module's run alive.
#define IDLE_HORIZON (5 * NANOSECONDS_PER_SECOND)

// Starts counting standstills. A guest that needs none of this file pays nothing for it.
void idle_watch(void);

// The rest is for helper threads, which must hold no lock.

uint32_t standstill_count(void);

// Waits up to `patience` nanoseconds for the count to differ from `seen`, and says whether it does.
bool wait_for_standstill(uint32_t seen, int64_t patience);

// Waits until every guest thread is blocked and none will time out in the next `horizon`
// nanoseconds. Gives up after `patience`, unless it is NO_DEADLINE.
void wait_until_idle(int64_t horizon, int64_t patience);

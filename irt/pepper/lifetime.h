// When a module has nothing left to do, and how its run ends.
#pragma once

#include "base/error.h"
#include "sandbox/waits.h"

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

// A thread that is blocked for longer than this is taken to be waiting for good.
#define IDLE_HORIZON (5 * NANOSECONDS_PER_SECOND)

void lifetime_start(void);

// For helper threads, without the lock. Waits until every guest thread is blocked with no deadline
// within the horizon, or until the patience runs out; NO_DEADLINE is endless patience.
void wait_until_idle(int64_t horizon, int64_t patience);

// With status 0, unless fail_soon was called.
_Noreturn void end_run(void);

// Ends the run with this failure, after a moment for replies that are under way.
void fail_soon(const struct error *error);

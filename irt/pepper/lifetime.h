// When a module has nothing left to do, and how its run ends.
#pragma once

#include "base/error.h"

#include <stdint.h>

void lifetime_start(void);

// For helper threads, without the lock. Waits until every guest thread is blocked and none will
// time out in the next `horizon` nanoseconds. Gives up after `patience`, unless it is NO_DEADLINE.
void wait_until_idle(int64_t horizon, int64_t patience);

// With status 0, unless fail_soon was called.
_Noreturn void end_run(void);

// Ends the run with this failure, after a moment for replies that are under way.
void fail_soon(const struct error *error);

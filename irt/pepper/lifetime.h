// When a module has nothing left to do, and how its run ends.
#pragma once

#include "base/error.h"
#include "irt/idle.h"

void lifetime_start(void);

// For the thread that has seen the end of standard input, without the lock. Waits until nothing
// more can happen, which with an interactive player is never.
void lifetime_wait_for_end(void);
bool lifetime_input_has_ended(void);

// With status 0, unless fail_soon was called.
_Noreturn void end_run(void);

// Ends the run with this failure, after a moment for replies that are under way.
void fail_soon(const struct error *error);

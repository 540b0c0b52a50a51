// The host enforces the time limits, but a guest with a thousand busy threads can keep it from
// running for seconds. So the kernel is told to kill the sandbox at those limits too.
#pragma once

// Before the filter goes on, which allows no call that could stop a timer.
void timers_start(void);

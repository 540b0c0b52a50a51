// The host enforces the time limits, but a guest with a thousand busy threads can keep it from
// running for seconds. So the kernel is told to kill the sandbox at those limits too.
#pragma once

// Before the filter goes on, which allows no call that could stop a timer.
void timers_start(void);

// The kernel acts on a timer of processor time only when the thread that was running as it ran out
// gets its next turn, and among a thousand busy threads that takes seconds too. So under that
// limit, a thread that starts in a crowd lowers its own priority. The host and the first threads
// then get their turns soon. Each new thread calls this.
void timers_make_way(void);

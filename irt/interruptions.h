// Waits that another thread of the guest can cut short, so that its C library can run a signal
// handler or cancel a thread.
//
// A thread names a word of guest memory as its flag. While that is not zero, the thread's waits
// give EINTR. A thread that has named none, as in any program without pnacl-irt-posix, never does.
#pragma once

#include "sandbox/irt_function.h"

#include <poll.h>
#include <time.h>

// Returns 0 or an errno.
int interruptions_watch(guest_address flag);

// Ends the wait of the thread with this flag, which the guest has already set.
void interruptions_notify(guest_address flag);

// These go around a system call that may block, which then fails with EINTR. The first returns
// false if the flag is set; the second must then be left out. Both leave errno alone.
bool interruptible_begin(void);
void interruptible_end(void);

// As wait_on, but it may also return EINTR, or 0 without a cause.
int interruptible_wait(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock,
                       int64_t deadline);

// As ppoll, with a deadline on CLOCK_MONOTONIC. Returns 0 or an errno; the entries tell the rest.
int interruptible_poll(struct pollfd *entries, size_t count, int64_t deadline);

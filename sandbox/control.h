// The block that the sandbox shares with the host: the settings, the limits, and how the run ends.
// All of it is safe on any thread.
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "protocol/guest.h"
#include "protocol/sandbox.h"

void control_start(void);
const struct sandbox_settings *control_settings(void);
struct bytes control_strings(void);    // the arguments and the environment
struct bytes control_attributes(void); // likewise zero-ended, one after another
struct pepper_outcome *control_pepper_outcome(void);
const char *control_working_folder(void);
struct sandbox_signals *control_signals(void);

// The limit that the host set, or a lower one that keeps the guest within `ulimit -v` and `-d`.
uint64_t control_memory_limit(void);

// Counts memory against the limit. The sandbox charges whatever a guest makes it allocate.
bool charge_memory(uint64_t size);
void refund_memory(uint64_t size);
uint64_t memory_left(void);

// The three steps of charge_memory, for a caller that holds a lock while it charges. If the first
// fails, reclaim, try once more, and then note the failure.
bool try_to_charge_memory(uint64_t size);
void reclaim_memory(void);
void note_memory_limit_hit(void);

// Has reclaim_memory call this, to unmap what is being kept only for speed.
void control_reclaim_with(void (*reclaim)(void));

// Unlike charge_memory, this leaves it to the caller to note a failure.
bool charge_thread(void);
uint32_t refund_thread(void); // returns how many are left
uint32_t live_thread_count(void);

// Raises the limit on threads by one. Later calls raise it no further.
void allow_spare_thread(void);

// Takes up to `size` bytes from the write budget. If it gives fewer, write those, then call
// end_at_write_limit.
uint64_t charge_write(uint64_t size);
void refund_write(uint64_t size);

// For what cannot be done in part: takes all of it or nothing.
bool charge_write_if_room(uint64_t size);

void note_limit_hit(uint32_t limit);
void note_code_address(const void *image);

// The first thread to end the run decides the outcome.
_Noreturn void end_with_exit(int status);
_Noreturn void end_at_write_limit(void);
_Noreturn PRINTF_LIKE(2) void end_with_message(enum sandbox_ending ending, const char *format, ...);
_Noreturn void end_with_errno(const char *action); // "cannot ACTION: cause"

// The guest cannot start without `what`. Blames the memory limit if it was hit, or else the system.
_Noreturn void end_without_memory(const char *what);

// The filter's reporter.
void note_forbidden_call(const char *call);

// The two halves of an ending, for sandbox/traps.c, which fills in the status between them.
struct sandbox_status *begin_ending(enum sandbox_ending ending);
_Noreturn void finish_ending(void);

// Has every ending call this last. It may run in a signal handler, and returns 0 or an errno.
void control_flush_at_ending(int (*flush)(void));

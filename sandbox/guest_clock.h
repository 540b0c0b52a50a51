// The clocks as the guest sees them: the machine's, or virtual ones. Virtual time stands still
// until someone advances it, which is irt/timekeeper.c's job. All of this is safe on any thread.
#pragma once

#include "base/clock.h"

#include <stdbool.h>

// A frame of virtual time: 1/60 s, rounded up.
#define FRAME_PERIOD INT64_C(16666667)

// What the virtual CLOCK_MONOTONIC reads at first: programs often take zero to mean no time. And
// where it stops, a century later, so that no clock overflows. A later deadline never comes.
#define VIRTUAL_TIME_START (100 * NANOSECONDS_PER_SECOND)
#define VIRTUAL_TIME_END (INT64_C(3155760000) * NANOSECONDS_PER_SECOND)

// Call this before the guest starts.
void guest_clock_make_virtual(void);
bool guest_clock_is_virtual(void);

// In nanoseconds, for any of NaCl's four clocks.
int64_t guest_clock_now(clockid_t clock);

// The same, for when the guest itself asks. It counts as one turn of guest_clock_note_turns.
int64_t guest_clock_read(clockid_t clock);

// A thread that goes round a loop until some time has come would never see it come. So once a
// thread has made very many turns at one instant, each further turn takes a microsecond.
void guest_clock_note_turns(uint32_t turns);

// Moves virtual time on until CLOCK_MONOTONIC reads at least this. Real time is left alone.
void guest_clock_advance_to(int64_t time);

// When the machine's CLOCK_MONOTONIC would reach a time on the guest's, if both ran on from now.
int64_t guest_clock_to_real(int64_t time);

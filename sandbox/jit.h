// The sandbox's side of the JIT, which only asks, reports and waits. See protocol/jit.h.
#pragma once

#include "protocol/guest.h"

// Sets the thread's SUPPORT_COMPILE and SUPPORT_REPORT_HEAT. It is in processors/jit_entry.c.
void jit_prepare(struct guest_thread_state *state);

// Returns the routine's code, once it has any.
const void *jit_wait_for_code(uint32_t routine);

// Takes one sample of where baseline code is running: at a function's entry (block 0), or at the
// top of a loop. `call_samples` counts those of the same call, this one included. Returns the loop
// entry that can take the call over from here, or null.
const void *jit_note_heat(uint32_t function, uint32_t block, uint32_t call_samples);

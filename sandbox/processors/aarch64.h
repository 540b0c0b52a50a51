// AArch64: see sandbox/processor.h. A thread's state is at x28 while translated code runs. Files
// that include this leave the register alone, and other code preserves it for its caller.
#pragma once

#include "sandbox/processors/64_bit.h"

register void *state_register __asm__("x28");

#define processor_adopt_thread(state) ((state) != NULL)

static inline void *processor_enter(struct guest_thread_state *state)
{
    void *outer = state_register;
    state_register = state;
    return outer;
}

static inline void processor_leave(void *outer)
{
    state_register = outer;
}

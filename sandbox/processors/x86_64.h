// x86-64: see sandbox/processor.h. A thread's state is at %gs.
#pragma once

#include "sandbox/processors/64_bit.h"

#include <asm/prctl.h>

static inline bool processor_adopt_thread(struct guest_thread_state *state)
{
    return syscall(SYS_arch_prctl, ARCH_SET_GS, state) == 0;
}

#define processor_enter(state) (state)
#define processor_leave(outer) (void)(outer)

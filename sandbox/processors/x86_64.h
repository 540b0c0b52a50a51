// x86-64: see sandbox/processor.h. A thread's state is at %gs.
#pragma once

#include "sandbox/processors/64_bit.h"

#include <asm/prctl.h>
#include <sys/platform/x86.h>

// Some releases of gVisor refuse the system call, but let a program set the register itself.
static inline bool processor_adopt_thread(struct guest_thread_state *state)
{
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, state) == 0)
        return true;
    if (errno != EINVAL || !CPU_FEATURE_PRESENT(FSGSBASE))
        return false;
    __asm__ volatile("wrgsbase %0" : : "r"(state) : "memory");
    return true;
}

#define processor_enter(state) (state)
#define processor_leave(outer) (void)(outer)

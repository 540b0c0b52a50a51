// x86-64: see sandbox/processor.h.
#pragma once

#include <asm/prctl.h>

#define GUEST_MEMORY_END (4 * GIB)
#define RESERVATION_END GUEST_GUARD_END
#define MAIN_NATIVE_STACK_SIZE (128 * MIB)
#define THREAD_NATIVE_STACK_SIZE (32 * MIB)

#define SYSCALL_FUTEX SYS_futex
#define SYSCALL_FSTAT SYS_fstat

static inline bool processor_adopt_thread(struct guest_thread_state *state)
{
    return syscall(SYS_arch_prctl, ARCH_SET_GS, state) == 0;
}

#define PROCESSOR_ENTER(state) (void)(state)

void libgcc_register_frame(const void *table) __asm__("__register_frame");

static inline void processor_add_unwind_table(struct bytes table)
{
    libgcc_register_frame(table.data);
}

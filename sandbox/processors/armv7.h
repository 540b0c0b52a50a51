// ARMv7: see sandbox/processor.h. A thread's state is at TPIDRURW.
#pragma once

#define GUEST_MEMORY_END ((uint64_t)GUEST_ARMV7_MEMORY_SIZE)
#define RESERVATION_END (GUEST_MEMORY_END + GUEST_ARMV7_GUARD_SIZE)
#define MAIN_NATIVE_STACK_SIZE (64 * MIB)
#define THREAD_NATIVE_STACK_SIZE (2 * MIB)
#define NATIVE_GUARD_SIZE GUEST_ARMV7_GUARD_SIZE

#define SYSCALL_FUTEX SYS_futex_time64
#define SYSCALL_FSTAT SYS_fstat64

bool processor_adopt_thread(struct guest_thread_state *state);
#define processor_enter(state) (state)
#define processor_leave(outer) (void)(outer)

#define processor_add_unwind_table(table) (void)(table) // the unwinder asks for them
void processor_note_fault(void *context);
#define processor_frame_address(frame) (_Unwind_GetIP(frame) - 1)

// What x86-64 and AArch64 have in common: see sandbox/processor.h.
#pragma once

#define GUEST_MEMORY_END (UINT64_C(1) << 32)
#define RESERVATION_END GUEST_GUARD_END
#define MAIN_NATIVE_STACK_SIZE (128 * MIB)
#define THREAD_NATIVE_STACK_SIZE (32 * MIB)
#define NATIVE_GUARD_SIZE ((size_t)64 * KIB)

#define SYSCALL_FUTEX SYS_futex
#define SYSCALL_FSTAT SYS_fstat

void libgcc_register_frame(const void *table) __asm__("__register_frame");

static inline void processor_add_unwind_table(struct bytes table)
{
    libgcc_register_frame(table.data);
}

// The unwind tables are exact at every instruction.
#define processor_note_fault(context) (void)(context)

static inline uintptr_t processor_frame_address(struct _Unwind_Context *frame)
{
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    return interrupted ? address : address - 1;
}

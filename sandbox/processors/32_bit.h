// What all 32-bit processors have in common: see sandbox/processor.h. The guest shares an address
// space of 3 GiB or less with the sandbox, so both its memory and the native stacks are smaller.
#pragma once

#define GUEST_MEMORY_END ((uint64_t)GUEST_32_BIT_MEMORY_SIZE)
#define RESERVATION_END (GUEST_MEMORY_END + GUEST_32_BIT_GUARD_SIZE)
#define MAIN_NATIVE_STACK_SIZE (64 * MIB)
#define THREAD_NATIVE_STACK_SIZE (2 * MIB)

#define SYSCALL_FUTEX SYS_futex_time64
#define SYSCALL_FSTAT SYS_fstat64

// For a list of helpers in protocol/guest.h. The second fills support calls from `helper` on.
#define DECLARE_HELPER(name) void name(void);
#define STORE_HELPER(name) *helper++ = (uintptr_t)name;

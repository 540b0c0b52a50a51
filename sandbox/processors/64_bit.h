// What x86-64 and AArch64 have in common: see sandbox/processor.h.
#pragma once

#include "sandbox/processors/eh_frame.h"

#define IMAGE_ADDRESS 0
#define GUEST_MEMORY_END (UINT64_C(1) << 32)
#define RESERVATION_END GUEST_GUARD_END
#define MAIN_NATIVE_STACK_SIZE (128 * MIB)
#define THREAD_NATIVE_STACK_SIZE (32 * MIB)
#define NATIVE_GUARD_SIZE ((size_t)64 * KIB)

#define SYSCALL_FUTEX SYS_futex
#define SYSCALL_FSTAT SYS_fstat

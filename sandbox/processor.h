// What differs between processors. Each file in sandbox/processors/ defines:
//
//   GUEST_MEMORY_END, RESERVATION_END  the end of guest memory, and of the unmapped guard above it
//   MAIN_NATIVE_STACK_SIZE, THREAD_NATIVE_STACK_SIZE
//   SYSCALL_FUTEX, SYSCALL_FSTAT       the calls that take 64-bit times, and 64-bit sizes
//   processor_adopt_thread(state)      lets translated code on this thread find its state
//   PROCESSOR_ENTER(state)             comes first in a function that calls translated code
//   processor_add_unwind_table(table)  makes a unit of the image known to the unwinder
#pragma once

#include "base/common.h"
#include "protocol/guest.h"

#include <stdbool.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#include "sandbox/processors/x86_64.h"
#endif

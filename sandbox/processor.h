// What differs between processors. Each header in sandbox/processors/ defines:
//
//   GUEST_MEMORY_END, RESERVATION_END  the end of guest memory, and of the unmapped guard above it
//   IMAGE_ADDRESS                      where the image must be mapped, or 0 for anywhere
//   MAIN_NATIVE_STACK_SIZE, THREAD_NATIVE_STACK_SIZE, NATIVE_GUARD_SIZE
//   SYSCALL_FUTEX, SYSCALL_FSTAT       the calls that take 64-bit times, and 64-bit sizes
//   processor_adopt_thread(state)      prepares this thread, and its state, for translated code
//   processor_enter(state)             comes before a call to translated code; its result goes to
//   processor_leave(outer)             afterwards
//   processor_add_unwind_table(table)  makes a unit of the image known to the unwinder
//   processor_note_fault(context)      lets the unwinder start from a signal's context
//   processor_frame_address(frame)     an address inside the instruction that a frame is at; a
//                                      return address may be past the end of the function
#pragma once

#include "base/common.h"
#include "protocol/guest.h"
#include "protocol/image.h"

#include <stdbool.h>
#include <sys/syscall.h>
#include <unwind.h>

#if defined(__x86_64__)
#include "sandbox/processors/x86_64.h"
#elif defined(__i386__)
#include "sandbox/processors/x86_32.h"
#elif defined(__aarch64__)
#include "sandbox/processors/aarch64.h"
#elif defined(__arm__)
#include "sandbox/processors/armv7.h"
#else
#error "sandbox/processors/ has no header for this processor"
#endif

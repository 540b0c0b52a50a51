// ARMv7: see sandbox/processor.h. A thread's state is at TPIDRURW.
#pragma once

#include "sandbox/processors/32_bit.h"

#define IMAGE_ADDRESS 0
#define NATIVE_GUARD_SIZE GUEST_ARMV7_STACK_GUARD_SIZE

bool processor_adopt_thread(struct guest_thread_state *state);
#define processor_enter(state) (state)
#define processor_leave(outer) (void)(outer)

#define processor_add_unwind_table(table) (void)(table) // the unwinder asks for them
void processor_note_fault(void *context);
#define processor_frame_address(frame) (_Unwind_GetIP(frame) - 1)

// The sandbox's side of the JIT, which only asks and waits. See protocol/jit.h.
#pragma once

#include "protocol/guest.h"

void jit_prepare(struct guest_thread_state *state);

// RUNTIME_COMPILE. It is assembly, for each processor that has a JIT, and calls jit_wait_for_code.
void jit_enter_from_stub(void);
const void *jit_wait_for_code(uint32_t routine);

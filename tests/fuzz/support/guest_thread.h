// Lets a target's own code stand where a guest's would.
#pragma once

#include "tests/fuzz/support/sandbox_side.h"

#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/threads.h"
#include "sandbox/waits.h"
#include "tests/fuzz/support/fuzz.h"

// As threads_start, but it stays on the native stack that the sanitizers know.
static inline void become_first_guest_thread(void)
{
    static struct guest_thread thread;
    thread.state.stack_limit = memory_allocate(GUEST_PAGE_SIZE);
    thread.state.stack_pointer = thread.state.stack_limit + GUEST_PAGE_SIZE;
    current_thread = &thread;
    REQUIRE(thread.state.stack_limit && charge_thread());
    waits_count_running();
    waits_set_guest_thread(true);
}

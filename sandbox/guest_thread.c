#include "sandbox/guest_thread.h"

#include "sandbox/processor.h"

_Thread_local struct guest_thread *current_thread;

bool thread_is_stack_guard(uintptr_t address)
{
    const struct guest_thread *thread = current_thread;
    if (!thread)
        return false;
    if (address < GUEST_MEMORY_END)
        return thread->stack_guard && address - thread->stack_guard < GUEST_PAGE_SIZE;
    return thread->native_limit - address <= THREAD_OVERHEAD + NATIVE_GUARD_SIZE;
}

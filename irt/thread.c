// Threads, their thread pointers, and futexes.
#include "irt/interface.h"
#include "irt/interruptions.h"
#include "irt/time.h"
#include "sandbox/processor.h"
#include "sandbox/threads.h"

static IRT_FUNCTION(int, create, uint32_t function, guest_address stack_top,
                    guest_address thread_pointer)
{
    return thread_create(function, stack_top, thread_pointer, 0);
}

static IRT_FUNCTION(int, create_with_id, uint32_t function, guest_address stack_top,
                    guest_address thread_pointer, guest_address id)
{
    return thread_create(function, stack_top, thread_pointer, id);
}

static IRT_FUNCTION(void, exit_thread, guest_address stack_flag_or_null)
{
    thread_exit(stack_flag_or_null);
}

// The level is a hint, and a guest has no say in the machine's scheduling.
static IRT_FUNCTION(int, set_priority)
{
    return 0;
}

static IRT_FUNCTION(int, set_native_stack_size, uint32_t size)
{
    threads_set_native_stack_size(size);
    return 0;
}

static IRT_FUNCTION(int, set_thread_pointer, guest_address thread_pointer)
{
    current_thread->state.thread_pointer = thread_pointer;
    return 0;
}

static IRT_FUNCTION(guest_address, get_thread_pointer)
{
    return current_thread->state.thread_pointer;
}

static IRT_FUNCTION(int, wait_for_word, guest_address address, uint32_t value,
                    guest_address deadline_or_null)
{
    if (address % sizeof(uint32_t) != 0)
        return EINVAL;
    const _Atomic uint32_t *word = guest_readable(address, sizeof *word);
    if (!word)
        return EFAULT;
    int64_t deadline = NO_DEADLINE;
    int error = deadline_or_null ? read_guest_timespec(deadline_or_null, &deadline) : 0;
    return error ? error : interruptible_wait(word, value, CLOCK_REALTIME, deadline);
}

// The word is only a name here, and may have been unmapped.
static IRT_FUNCTION(int, wake, guest_address word, uint32_t limit, guest_address woken)
{
    uint64_t address = word;
    if (address >= GUEST_MEMORY_END)
        limit = 0;
    return irt_store_u32(woken, wake_waiters((const _Atomic uint32_t *)(uintptr_t)address, limit));
}

const struct irt_interface irt_thread[] = {
    {"nacl-irt-thread-0.1", (irt_function *const[]){create, exit_thread, set_priority}, 3},
    {"nacl-irt-thread-0.2", (irt_function *const[]){create_with_id, exit_thread, set_priority}, 3},
    {"nacl-irt-tls-0.1", (irt_function *const[]){set_thread_pointer, get_thread_pointer}, 2},
    {"nacl-irt-futex-0.1", (irt_function *const[]){wait_for_word, wake}, 2},
    {"pnacl-irt-stack-0.1", (irt_function *const[]){set_native_stack_size}, 1},
    {0},
};

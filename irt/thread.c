// Threads, their thread pointers, and futexes.
#include "irt/interface.h"
#include "irt/time.h"
#include "sandbox/processor.h"
#include "sandbox/threads.h"

// (function, stack top, thread pointer)
static union guest_slot create(const union guest_slot *arguments)
{
    return irt_result(thread_create(arguments[0].i32, arguments[1].i32, arguments[2].i32, 0));
}

// (function, stack top, thread pointer, *id)
static union guest_slot create_with_id(const union guest_slot *arguments)
{
    return irt_result(
        thread_create(arguments[0].i32, arguments[1].i32, arguments[2].i32, arguments[3].i32));
}

// (*stack_flag or null)
static union guest_slot exit_thread(const union guest_slot *arguments)
{
    thread_exit(arguments[0].i32);
}

// (level). It is a hint, and a guest has no say in the machine's scheduling.
static union guest_slot set_priority(const union guest_slot *arguments)
{
    (void)arguments;
    return irt_result(0);
}

// (thread pointer)
static union guest_slot set_thread_pointer(const union guest_slot *arguments)
{
    current_thread->state.thread_pointer = arguments[0].i32;
    return irt_result(0);
}

static union guest_slot get_thread_pointer(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_i32(current_thread->state.thread_pointer);
}

// (*word, value, *deadline or null)
static union guest_slot wait_for_word(const union guest_slot *arguments)
{
    if (arguments[0].i32 % sizeof(uint32_t) != 0)
        return irt_result(EINVAL);
    const _Atomic uint32_t *word = guest_readable(arguments[0].i32, sizeof *word);
    if (!word)
        return irt_result(EFAULT);
    int64_t deadline = NO_DEADLINE;
    int error = arguments[2].i32 ? read_guest_timespec(arguments[2].i32, &deadline) : 0;
    return irt_result(error ? error : wait_on(word, arguments[1].i32, CLOCK_REALTIME, deadline));
}

// (*word, limit, *woken). The word is only a name here, and may have been unmapped.
static union guest_slot wake(const union guest_slot *arguments)
{
    uint64_t address = arguments[0].i32;
    uint32_t limit = address < GUEST_MEMORY_END ? arguments[1].i32 : 0;
    return irt_give_u32(arguments[2].i32,
                        wake_waiters((const _Atomic uint32_t *)(uintptr_t)address, limit));
}

const struct irt_interface irt_thread[] = {
    {"nacl-irt-thread-0.1", (runtime_function *const[]){create, exit_thread, set_priority}, 3},
    {"nacl-irt-thread-0.2", (runtime_function *const[]){create_with_id, exit_thread, set_priority},
     3},
    {"nacl-irt-tls-0.1", (runtime_function *const[]){set_thread_pointer, get_thread_pointer}, 2},
    {"nacl-irt-futex-0.1", (runtime_function *const[]){wait_for_word, wake}, 2},
    {0},
};

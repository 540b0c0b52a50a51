#include "clocks.h"
#include "interfaces.h"

#include <pthread_impl.h>

// A thread exits with this lock held, and the runtime clears it once the stack is free.
volatile int __thread_list_lock;

long __nacl_yield(void)
{
    return IRT(basic.sched_yield);
}

// Unlike Linux, the runtime wakes nobody when it clears a word for a thread that has ended. That
// word is the lock on the list of threads, or else one that the holder of that lock waits for.
static bool must_poll(volatile int *word)
{
    return word == &__thread_list_lock || __thread_list_lock == __pthread_self()->tid;
}

static long wait_for_change(volatile int *word, int value, const struct timespec *timeout,
                            int manner)
{
    if (must_poll(word))
        return __nacl_yield();
    if (!timeout)
        return WAITING(manner | WAIT_RESTARTS, IRT(futex.wait_abs, word, value, NULL));
    struct timespec deadline = __deadline_after(CLOCK_REALTIME, *timeout);
    return WAITING(manner, IRT(futex.wait_abs, word, value, &deadline));
}

static long wake(volatile int *word, int most)
{
    int woken;
    return IRT(futex.wake, word, most, &woken) ?: woken;
}

long __nacl_futex(volatile int *word, int operation, int value, const struct timespec *timeout,
                  int manner)
{
    switch (operation & ~FUTEX_PRIVATE) {
    case FUTEX_WAIT: return wait_for_change(word, value, timeout, manner);
    case FUTEX_WAKE: return wake(word, value);
    case FUTEX_REQUEUE:
        return wake(word, INT_MAX); // a waiter that is woken finds the other word by itself
    default: return -ENOSYS;
    }
}

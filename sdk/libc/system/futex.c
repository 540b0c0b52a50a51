#include "clocks.h"
#include "interfaces.h"

#include <pthread_impl.h>

// A thread exits with this lock held, and the runtime clears it once the stack is free.
volatile int __thread_list_lock;

long __nacl_yield(void)
{
    return IRT(basic.sched_yield);
}

static long wait_for_change(volatile int *word, int value, const struct timespec *timeout)
{
    if (word == &__thread_list_lock)
        return __nacl_yield(); // unlike Linux, the runtime wakes nobody when it clears the lock
    if (!timeout)
        return IRT(futex.wait_abs, word, value, NULL);
    struct timespec deadline = __deadline_after(*timeout);
    return IRT(futex.wait_abs, word, value, &deadline);
}

static long wake(volatile int *word, int most)
{
    int woken;
    return IRT(futex.wake, word, most, &woken) ?: woken;
}

long __nacl_futex(volatile int *word, int operation, int value, const struct timespec *timeout)
{
    switch (operation & ~FUTEX_PRIVATE) {
    case FUTEX_WAIT: return wait_for_change(word, value, timeout);
    case FUTEX_WAKE: return wake(word, value);
    case FUTEX_REQUEUE:
        return wake(word, INT_MAX); // a waiter that is woken finds the other word by itself
    default: return -ENOSYS;
    }
}

weak_alias(__nacl_futex, __nacl_cancellable_futex);

// Deferred cancellation. With no signal to interrupt a thread, it is woken from its futex instead.
#include "clocks.h"

#include <lock.h>
#include <pthread_impl.h>
#include <stdbool.h>

// The word that a thread waits on at a cancellation point. The field has no other use here.
#define WAITING_ON(thread) (*(volatile uintptr_t *)&(thread)->sysinfo)

static bool is_cancelled(pthread_t self)
{
    return self->cancel && self->canceldisable != PTHREAD_CANCEL_DISABLE;
}

// A condition variable asks for the error, so as to take its mutex back first.
static long act_on_cancellation(pthread_t self)
{
    if (self->canceldisable == PTHREAD_CANCEL_ENABLE || self->cancelasync)
        pthread_exit(PTHREAD_CANCELED);
    self->canceldisable = PTHREAD_CANCEL_DISABLE;
    return -ECANCELED;
}

void __testcancel(void)
{
    pthread_t self = __pthread_self();
    if (self->cancel && self->canceldisable == PTHREAD_CANCEL_ENABLE)
        pthread_exit(PTHREAD_CANCELED);
}

long __nacl_cancellable_futex(volatile int *word, int operation, int value,
                              const struct timespec *timeout)
{
    pthread_t self = __pthread_self();
    if (self->canceldisable == PTHREAD_CANCEL_DISABLE)
        return __nacl_futex(word, operation, value, timeout);
    WAITING_ON(self) = (uintptr_t)word;
    long result = self->cancel ? 0 : __nacl_futex(word, operation, value, timeout);
    WAITING_ON(self) = 0;
    // A wake-up that was meant for whoever waits must not end with this thread.
    if (is_cancelled(self) && !result)
        __nacl_futex(word, FUTEX_WAKE, INT_MAX, NULL);
    return is_cancelled(self) ? act_on_cancellation(self) : result;
}

long __nacl_cancellable_sleep(int clock, int flags, const struct timespec *time)
{
    struct timespec duration;
    volatile int unchanging = 0;
    long result = __sleep_duration(clock, flags, time, &duration);
    while (!result)
        result = __nacl_cancellable_futex(&unchanging, FUTEX_WAIT, 0, &duration);
    return result == -ETIMEDOUT ? 0 : result;
}

int pthread_cancel(pthread_t thread)
{
    if (thread == __pthread_self()) {
        thread->cancel = 1;
        if (thread->cancelasync)
            __testcancel();
        return 0;
    }
    // The lock keeps the thread from ending. It may be about to wait, so one wake is not enough.
    __lock(thread->killlock);
    thread->cancel = 1;
    for (uintptr_t word; (word = WAITING_ON(thread)); __nacl_yield())
        __nacl_futex((volatile int *)word, FUTEX_WAKE, INT_MAX, NULL);
    __unlock(thread->killlock);
    return 0;
}

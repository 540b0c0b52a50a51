// Where musl's threads are stricter, laxer or deafer than programs written for glibc expect.
#include <pthread_impl.h>
#include <sched.h>

enum {
    SPINS_BEFORE_YIELDING = 100
};

// A program that polls gets its signals here, on its own thread.
int sched_yield(void)
{
    long result = __before_wait(0) ?: __nacl_yield();
    __after_wait(0, result);
    return (int)__syscall_ret((unsigned long)result);
}

int pthread_spin_lock(pthread_spinlock_t *lock)
{
    for (unsigned spins = 1; *(volatile int *)lock || a_cas(lock, 0, EBUSY); spins++)
        if (spins % SPINS_BEFORE_YIELDING == 0)
            sched_yield();
    return 0;
}

// musl disables cancellation while it waits for a mutex, which is no cancellation point. It calls
// this for that, which lets asynchronous cancellation through.
int __set_cancel_state_for_wait(int state, int *old);
int __set_cancel_state_for_wait(int state, int *old)
{
    pthread_t self = __pthread_self();
    if (old)
        *old = self->canceldisable;
    if (!self->cancelasync)
        self->canceldisable = (unsigned char)state;
    return 0;
}

int pthread_attr_getstack(const pthread_attr_t *attributes, void **address, size_t *size)
{
    uintptr_t top = attributes->_a_stackaddr;
    *size = attributes->_a_stacksize;
    *address = top ? (void *)(top - *size) : NULL;
    return 0;
}

int pthread_attr_setschedpolicy(pthread_attr_t *attributes, int policy)
{
    if (__nacl_priority_bound(policy, 0) < 0)
        return EINVAL;
    attributes->_a_policy = policy;
    return 0;
}

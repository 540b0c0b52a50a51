// Cancellation. A thread is interrupted as it is for a signal, and __before_wait acts on it.
#include "signals.h"

void __testcancel(void)
{
    pthread_t self = __pthread_self();
    if (self->cancel && self->canceldisable == PTHREAD_CANCEL_ENABLE)
        pthread_exit(PTHREAD_CANCELED);
}

int pthread_cancel(pthread_t thread)
{
    if (thread != __pthread_self() && !__has_posix())
        return ENOSYS;
    a_store(&thread->cancel, 1);
    if (thread == __pthread_self() && thread->cancelasync)
        __testcancel();
    __lock_signals();
    if (thread->tid && __find_thread(thread->tid))
        __interrupt_thread(thread);
    __unlock_signals();
    __deliver_signals();
    return 0;
}

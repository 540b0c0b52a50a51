// Stand-ins for a program that never handles, blocks or waits for a signal, nor cancels a thread.
// Such a program is linked without the rest of this folder, and its waits cost nothing more.
#include "signals.h"

weak long __before_wait(int manner)
{
    (void)manner;
    return 0;
}

weak int __after_wait(int manner, long result)
{
    (void)manner, (void)result;
    return WAIT_IS_OVER;
}

weak void __await_handler(void)
{
}

weak void __note_thread_start(void *thread)
{
    (void)thread;
}

weak void __note_thread_end(void)
{
}

weak long __nacl_sigprocmask(int how, const void *set, void *old)
{
    (void)how, (void)set;
    if (old)
        memset(old, 0, sizeof(uint64_t));
    return 0;
}

weak unsigned long long __set_mask_for_wait(const void *set)
{
    (void)set;
    return 0;
}

// Only abort calls it, to ask for the default action.
weak long __nacl_sigaction(int number, const struct k_sigaction *action, struct k_sigaction *old)
{
    (void)number, (void)action, (void)old;
    return 0;
}

weak long __nacl_send_signal(int thread, int number, const void *information)
{
    (void)thread, (void)information;
    if (number < 0 || number >= _NSIG)
        return -EINVAL;
    if (number == SIGSTOP)
        return -EPERM;
    if (number == SIGABRT)
        __builtin_trap(); // so that the runtime reports it
    if (number != 0 && !(BIT(number) & IGNORED_BY_DEFAULT))
        __nacl_exit_group(128 + number);
    return 0;
}

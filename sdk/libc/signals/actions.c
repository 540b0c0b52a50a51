// sigaction and the masks. These tell the host which of its signals the program wants to deal with.
#include "signals.h"

#include <syscall.h>

#define FROM_OUTSIDE                                                                               \
    (BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGTERM) | BIT(SIGUSR1) | BIT(SIGUSR2) | BIT(SIGWINCH) |      \
     BIT(SIGCONT))

// musl keeps these three for itself.
#define RESERVED (BIT(32) | BIT(33) | BIT(34))

volatile int __eintr_valid_flag; // musl takes EINTR from a futex for real only if this is set

static _Atomic uint64_t ever_blocked; // by the program, on any thread

static void tell_host(void)
{
    uint64_t handled = 0, ignored = 0;
    __lock_signals();
    for (int number = 1; number < 32; number++) {
        if (__signal_actions[number].handler == SIG_IGN)
            ignored |= BIT(number);
        else if (__signal_actions[number].handler != SIG_DFL)
            handled |= BIT(number);
    }
    // The IRT's sets have bit N for signal N.
    uint64_t taken = (handled | ignored | ever_blocked) & (FROM_OUTSIDE | BIT(SIGPIPE));
    __posix.take_signals((uint32_t)taken << 1, (uint32_t)(ignored & ~ever_blocked) << 1);
    __unlock_signals();
}

static void rouse_signal_thread(void)
{
    if (__start_signal_thread() == 0)
        __posix.end_await();
}

// Under another runtime nothing comes from outside, and raise needs no thread.
static long prepare_for(uint64_t signals)
{
    return (signals & FROM_OUTSIDE) && __has_posix() ? __start_signal_thread() : 0;
}

static long change_action(int number, const struct sigaction *action, struct k_sigaction *old)
{
    struct k_sigaction new = {.handler = action->sa_handler, .flags = (unsigned)action->sa_flags};
    memcpy(new.mask, &action->sa_mask, sizeof new.mask);
    if (new.handler != SIG_DFL &&new.handler != SIG_IGN) {
        long result = prepare_for(BIT(number));
        if (result)
            return result;
        __rouse_signal_thread = rouse_signal_thread;
        if (!(new.flags &SA_RESTART))
            __eintr_valid_flag = 1;
    }
    long result = __nacl_sigaction(number, &new, old);
    if (!result && (BIT(number) & (FROM_OUTSIDE | BIT(SIGPIPE))) && __has_posix())
        tell_host();
    return result;
}

int __sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number < 1 || number >= _NSIG || (BIT(number) & RESERVED))
        return (int)__syscall_ret((unsigned long)-EINVAL);
    struct k_sigaction before;
    long result =
        action ? change_action(number, action, &before) : __nacl_sigaction(number, NULL, &before);
    if (!result && old) {
        *old = (struct sigaction){.sa_handler = before.handler, .sa_flags = (int)before.flags};
        memcpy(&old->sa_mask, before.mask, sizeof before.mask);
    }
    return (int)__syscall_ret((unsigned long)result);
}

weak_alias(__sigaction, sigaction);

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    uint64_t blocks = set && (how == SIG_BLOCK || how == SIG_SETMASK) ? bits_of(set) : 0;
    uint64_t newly_blocked = blocks & (FROM_OUTSIDE | BIT(SIGPIPE)) & ~ever_blocked;
    long result = prepare_for(newly_blocked);
    if (result)
        return (int)-result;
    uint64_t before;
    result = __nacl_sigprocmask(how, set, &before);
    if (result)
        return (int)-result;
    if (newly_blocked && __has_posix()) {
        ever_blocked |= newly_blocked;
        tell_host();
    }
    if (blocks & ~before)
        __await_handler();
    before &= ~RESERVED;
    if (old)
        memcpy(old, &before, sizeof before);
    return 0;
}

// Waiting for a signal, and the other calls on a thread's own signals.
#include "signals.h"

#include "../system/clocks.h"

#include <syscall.h>

static int finish(long result)
{
    return (int)__syscall_ret((unsigned long)result);
}

int sigpending(sigset_t *set)
{
    __lock_signals();
    uint64_t bits = __pending_signals() & __own_signals.blocked;
    __unlock_signals();
    memset(set, 0, sizeof *set);
    memcpy(set, &bits, sizeof bits);
    return 0;
}

int sigsuspend(const sigset_t *mask)
{
    uint64_t outer = __set_mask_for_wait(mask);
    int result = pause();
    __nacl_sigprocmask(SIG_SETMASK, &outer, NULL);
    return result;
}

int sigpause(int number)
{
    sigset_t mask = {0};
    __nacl_sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigdelset(&mask, number) == 0 ? sigsuspend(&mask) : -1;
}

static bool take_awaited(uint64_t set, bool goes_on_waiting, struct sent_signal *signal)
{
    __lock_signals();
    bool is_taken = __take_signal(set, signal);
    __own_signals.awaited = !is_taken && goes_on_waiting ? set : 0;
    __unlock_signals();
    return is_taken;
}

// Sleeps until the flag is set or the deadline has passed, which it returns as EAGAIN.
static long doze(int64_t deadline)
{
    int64_t left = deadline - __nanoseconds_now(CLOCK_MONOTONIC);
    if (left <= 0)
        return -EAGAIN;
    struct timespec duration = __timespec_from(left);
    return __has_posix() ? IRT(basic.nanosleep, &duration, NULL) : -ENOSYS;
}

// The set stops being awaited before any handler runs or the thread is cancelled.
int sigtimedwait(const sigset_t *set, siginfo_t *information, const struct timespec *timeout)
{
    if (timeout && !__is_duration(timeout))
        return finish(-EINVAL);
    int64_t deadline =
        timeout ? __nanoseconds_of(__deadline_after(CLOCK_MONOTONIC, *timeout)) : NEVER;
    struct sent_signal signal;
    bool is_taken = false;
    long result = 0;
    while (!is_taken && !result) {
        result = __before_wait(WAIT_CANCELS);
        is_taken = !result && take_awaited(bits_of(set), true, &signal);
        if (!result && !is_taken) {
            result = doze(deadline);
            is_taken = take_awaited(bits_of(set), false, &signal);
        }
        if (__after_wait(WAIT_CANCELS, is_taken ? 0 : result) == WAIT_AGAIN)
            result = 0;
    }
    if (!is_taken)
        return finish(result);
    if (signal.code == SI_TKILL) // as glibc has it
        signal.code = SI_USER;
    if (information)
        *information = __describe_signal(&signal);
    return signal.number;
}

int sigwait(const sigset_t *set, int *number)
{
    int saved = errno, result;
    while ((result = sigtimedwait(set, NULL, NULL)) < 0 && errno == EINTR)
        continue;
    int error = result < 0 ? errno : 0;
    errno = saved;
    if (!error)
        *number = result;
    return error;
}

int sigaltstack(const stack_t *stack, stack_t *old)
{
    stack_t before = __own_signals.stack;
    bool is_in_use = __is_on_signal_stack();
    if (stack && is_in_use)
        return finish(-EPERM);
    if (stack && (stack->ss_flags & ~SS_DISABLE))
        return finish(-EINVAL);
    if (stack && !stack->ss_flags && stack->ss_size < MINSIGSTKSZ)
        return finish(-ENOMEM);
    if (stack && !__has_posix())
        return finish(-ENOSYS);
    if (stack)
        __own_signals.stack = stack->ss_flags ? (stack_t){0} : *stack;
    if (!before.ss_size)
        before.ss_flags = SS_DISABLE;
    if (is_in_use)
        before.ss_flags = SS_ONSTACK;
    if (old)
        *old = before;
    return 0;
}

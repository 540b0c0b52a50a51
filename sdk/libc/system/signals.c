// Signals never come from outside. One that a thread sends to itself or to the process is handled
// by that thread, as soon as it is not blocked.
#include "interfaces.h"

#include <ksigaction.h>
#include <pthread_impl.h>
#include <setjmp.h>
#include <string.h>

#define BIT(signal) (UINT64_C(1) << ((signal) - 1))

static const uint64_t unblockable = BIT(SIGKILL) | BIT(SIGSTOP);
static const uint64_t ignored_by_default =
    BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGWINCH);

static struct k_sigaction actions[_NSIG];
static _Thread_local uint64_t blocked, pending;

static uint64_t read_set(const void *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits & ~unblockable;
}

static void take_default_action(int signal)
{
    if (signal == SIGABRT)
        __builtin_trap(); // so that the runtime reports it
    if (!(BIT(signal) & ignored_by_default))
        __nacl_exit_group(128 + signal);
}

static void deliver(int signal)
{
    struct k_sigaction action = actions[signal];
    if (action.handler == SIG_IGN)
        return;
    if (action.handler == SIG_DFL) {
        take_default_action(signal);
        return;
    }
    if (action.flags & SA_RESETHAND)
        actions[signal].handler = SIG_DFL;
    uint64_t outer = blocked;
    blocked |= read_set(action.mask) | (action.flags & SA_NODEFER ? 0 : BIT(signal));
    if (action.flags & SA_SIGINFO) {
        void (*handler)(int, siginfo_t *, void *) = (void *)action.handler;
        handler(signal, &(siginfo_t){.si_signo = signal, .si_code = SI_USER}, &(ucontext_t){0});
    } else {
        action.handler(signal);
    }
    blocked = outer;
}

static void deliver_pending(void)
{
    while (pending & ~blocked) {
        int signal = __builtin_ctzll(pending & ~blocked) + 1;
        pending &= ~BIT(signal);
        deliver(signal);
    }
}

long __nacl_sigaction(int signal, const struct k_sigaction *action, struct k_sigaction *old)
{
    if (signal < 1 || signal >= _NSIG || (action && (BIT(signal) & unblockable)))
        return -EINVAL;
    if (old)
        *old = actions[signal];
    if (action)
        actions[signal] = *action;
    return 0;
}

long __nacl_sigprocmask(int how, const void *set, void *old)
{
    uint64_t previous = blocked;
    if (set) {
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return -EINVAL;
        uint64_t bits = read_set(set);
        blocked = how == SIG_BLOCK ? blocked | bits : how == SIG_UNBLOCK ? blocked & ~bits : bits;
    }
    if (old)
        memcpy(old, &previous, sizeof previous);
    deliver_pending();
    return 0;
}

long __nacl_sigpending(void *set)
{
    memcpy(set, &pending, sizeof pending);
    return 0;
}

static long send_to_self(int signal)
{
    if (signal < 0 || signal >= _NSIG)
        return -EINVAL;
    if (signal)
        pending |= BIT(signal);
    deliver_pending();
    return 0;
}

long __nacl_kill(int process, int signal)
{
    return process == 0 || process == __nacl_getpid() ? send_to_self(signal) : -ESRCH;
}

long __nacl_tkill(int thread, int signal)
{
    return !signal || thread == __pthread_self()->tid ? send_to_self(signal) : -ENOSYS;
}

struct __jmp_buf_tag *__save_signal_mask(sigjmp_buf buffer, int saves_mask)
{
    buffer->__has_signal_mask = saves_mask;
    buffer->__signal_mask = blocked;
    return buffer;
}

void siglongjmp(sigjmp_buf buffer, int value)
{
    if (buffer->__has_signal_mask)
        __nacl_sigprocmask(SIG_SETMASK, &buffer->__signal_mask, NULL);
    longjmp(buffer, value);
}

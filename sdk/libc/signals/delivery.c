// Runs handlers, and replaces the stand-ins of absent.c with calls that do so.
#include "signals.h"

void *stack_save(void) __asm__("llvm.stacksave.p0");
void stack_restore(void *pointer) __asm__("llvm.stackrestore.p0");

siginfo_t __describe_signal(const struct sent_signal *signal)
{
    siginfo_t information = {.si_signo = signal->number, .si_code = signal->code};
    if (signal->code == SI_TIMER) {
        information.si_overrun = signal->overrun;
    } else if (signal->code != SI_KERNEL) {
        information.si_pid = __nacl_getpid();
        information.si_uid = __GUEST_ID;
    }
    information.si_value = signal->value;
    return information;
}

__attribute__((noinline)) static void call_handler(const struct k_sigaction *action,
                                                   const struct sent_signal *signal,
                                                   uint64_t outer_mask)
{
    if (!(action->flags & SA_SIGINFO)) {
        action->handler(signal->number);
        return;
    }
    siginfo_t information = __describe_signal(signal);
    ucontext_t context = {.uc_stack = __own_signals.stack};
    memcpy(&context.uc_sigmask, &outer_mask, sizeof outer_mask);
    ((void (*)(int, siginfo_t *, void *))(void *)action->handler)(signal->number, &information,
                                                                  &context);
}

bool __is_on_signal_stack(void)
{
    const stack_t *stack = &__own_signals.stack;
    return (uintptr_t)stack_save() - 1 - (uintptr_t)stack->ss_sp < stack->ss_size;
}

// The limit only ever goes down, so that a handler can leave by longjmp.
static void call_on_signal_stack(const struct k_sigaction *action, const struct sent_signal *signal,
                                 uint64_t outer_mask)
{
    const stack_t *stack = &__own_signals.stack;
    uintptr_t limit = __posix.swap_stack_limit((uintptr_t)stack->ss_sp);
    if (limit < (uintptr_t)stack->ss_sp)
        __posix.swap_stack_limit(limit);
    void *outer = stack_save();
    stack_restore((char *)stack->ss_sp + stack->ss_size);
    call_handler(action, signal, outer_mask);
    stack_restore(outer);
    __posix.swap_stack_limit(limit);
}

enum effect __act_on_signal(const struct sent_signal *signal, uint64_t blocked)
{
    int number = signal->number;
    struct k_sigaction action = __signal_actions[number];
    if (action.handler == SIG_DFL && !(BIT(number) & IGNORED_BY_DEFAULT))
        __end_by_signal(number);
    if (action.handler == SIG_DFL || action.handler == SIG_IGN)
        return NO_HANDLER;
    if (action.flags & SA_RESETHAND)
        __signal_actions[number] = (struct k_sigaction){.handler = SIG_DFL};
    uint64_t outer = __own_signals.blocked;
    __own_signals.blocked =
        blocked | bits_of(action.mask) | (action.flags & SA_NODEFER ? 0 : BIT(number));
    __unlock_signals();
    if ((action.flags & SA_ONSTACK) && __own_signals.stack.ss_size && !__is_on_signal_stack())
        call_on_signal_stack(&action, signal, blocked);
    else
        call_handler(&action, signal, blocked);
    __lock_signals();
    __own_signals.blocked = outer;
    return action.flags & SA_RESTART ? MAY_RESTART : INTERRUPTS;
}

static enum effect stronger(enum effect first, enum effect second)
{
    return first > second ? first : second;
}

// Needs the lock.
static enum effect deliver(void)
{
    enum effect effect = NO_HANDLER;
    struct sent_signal signal;
    __own_signals.activity = COMPUTING;
    while (__take_signal(~__own_signals.blocked, &signal))
        effect = stronger(effect, __act_on_signal(&signal, __own_signals.blocked));
    __own_signals.flag = 0;
    return effect;
}

enum effect __deliver_signals(void)
{
    __lock_signals();
    enum effect effect = deliver();
    __unlock_signals();
    return effect;
}

// Natively, a signal that has been sent already would have come before the thread could block it or
// end. And one that it unblocks is its own: the lock keeps the signal thread from taking that.
static void change_mask(uint64_t blocked)
{
    __lock_signals();
    deliver();
    __own_signals.blocked = blocked;
    deliver();
    __unlock_signals();
}

long __nacl_sigprocmask(int how, const void *set, void *old)
{
    uint64_t before = __own_signals.blocked, after = before;
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return -EINVAL;
    if (set && how == SIG_UNBLOCK)
        after &= ~bits_of(set);
    else if (set)
        after = how == SIG_BLOCK ? before | bits_of(set) : bits_of(set);
    if (old)
        memcpy(old, &before, sizeof before);
    if (after != before)
        change_mask(after);
    return 0;
}

// A signal that this lets through must end the wait, so it is left for the wait to deliver.
unsigned long long __set_mask_for_wait(const void *set)
{
    __lock_signals();
    uint64_t before = __own_signals.blocked;
    __own_signals.activity = WAITING_IN_IRT;
    __own_signals.blocked = bits_of(set);
    if (__pending_signals() & ~__own_signals.blocked) {
        __own_signals.flag = 1;
        __renew_patience();
    }
    __unlock_signals();
    return before;
}

long __nacl_sigaction(int number, const struct k_sigaction *action, struct k_sigaction *old)
{
    if (number < 1 || number >= _NSIG || (action && (BIT(number) & UNBLOCKABLE)))
        return -EINVAL;
    __lock_signals();
    if (old)
        *old = __signal_actions[number];
    if (action) {
        __signal_actions[number] = *action;
        if (action->handler == SIG_IGN ||
            (action->handler == SIG_DFL && (BIT(number) & IGNORED_BY_DEFAULT)))
            __discard_signal(number);
    }
    __unlock_signals();
    return 0;
}

long __nacl_send_signal(int thread, int number, const void *information)
{
    if (number < 0 || number >= _NSIG)
        return -EINVAL;
    if (number == SIGSTOP)
        return -EPERM;
    if (number == 0)
        return 0;
    struct sent_signal signal = {number, thread == ANY_THREAD ? SI_USER : SI_TKILL,
                                 .thread = thread};
    if (information) {
        signal.code = ((const siginfo_t *)information)->si_code;
        signal.value = ((const siginfo_t *)information)->si_value;
    }
    long result = __send_signal(signal);
    __deliver_signals();
    return result;
}

// A new thread takes no signal until it has set its mask.
void __note_thread_start(void *thread)
{
    signals_of(thread)->blocked = ~UNBLOCKABLE;
}

// Natively a thread does not run at all during its handler. This at least keeps it from entering a
// section that has signals blocked, or from exiting.
void __await_handler(void)
{
    int self = __pthread_self()->tid;
    __lock_signals(); // the signal thread may have chosen this one, and be about to say so
    __unlock_signals();
    while (__replaced_thread == self) {
        __own_signals.flag = 0;
        __irt.futex.wait_abs(&__replaced_thread, self, NULL);
    }
}

static bool is_cancelled(pthread_t self, int manner)
{
    if (!self->cancel || self->canceldisable == PTHREAD_CANCEL_DISABLE)
        return false;
    return (manner & WAIT_CANCELS) || self->cancelasync;
}

// A condition variable asks for the error, so as to take its mutex back first.
static long act_on_cancellation(pthread_t self)
{
    __own_signals.activity = COMPUTING;
    if (self->canceldisable == PTHREAD_CANCEL_ENABLE || self->cancelasync)
        pthread_exit(PTHREAD_CANCELED);
    self->canceldisable = PTHREAD_CANCEL_DISABLE;
    return -ECANCELED;
}

long __before_wait(int manner)
{
    struct thread_signals *own = &__own_signals;
    if (!own->is_watched)
        own->is_watched = POSIX(watch_flag, &own->flag) == 0;
    own->activity = manner & WAIT_WRITES ? WRITING : WAITING_IN_IRT;
    if (!(manner & WAIT_WRITES) && own->is_busy)
        own->is_busy = false;
    pthread_t self = __pthread_self();
    return is_cancelled(self, manner) ? act_on_cancellation(self) : 0;
}

// A write that has succeeded runs no handler: it is usually in the middle of flushing a stream,
// which a handler that prints would flush again.
int __after_wait(int manner, long result)
{
    struct thread_signals *own = &__own_signals;
    if (result == -EPIPE && (manner & WAIT_BREAKS_PIPE))
        __nacl_send_signal(__pthread_self()->tid, SIGPIPE, NULL);
    if (result != -EINTR && (!own->flag || (manner & WAIT_WRITES))) {
        own->activity = COMPUTING;
        if (own->missed)
            own->missed = NO_HANDLER;
        return WAIT_IS_OVER;
    }
    enum effect effect = __deliver_signals();
    effect = stronger(effect, __c11_atomic_exchange(&own->missed, NO_HANDLER, __ATOMIC_SEQ_CST));
    if (result != -EINTR)
        return WAIT_IS_OVER;
    bool restarts = effect == NO_HANDLER || (effect == MAY_RESTART && (manner & WAIT_RESTARTS));
    return restarts || is_cancelled(__pthread_self(), manner) ? WAIT_AGAIN : WAIT_IS_OVER;
}

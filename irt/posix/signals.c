// What a C library needs to build signals on. Handlers, masks and timers are all its own business:
// the IRT only cuts waits short, and passes on the signals that come from outside. In a set of
// signals, bit N stands for signal N.
#include "irt/posix/functions.h"

#include "irt/interruptions.h"
#include "irt/output.h"
#include "irt/time.h"
#include "sandbox/control.h"
#include "sandbox/guest_clock.h"
#include "sandbox/processor.h"
#include "sandbox/threads.h"

#include <linux/futex.h>
#include <linux/time_types.h>
#include <signal.h>
#include <stdatomic.h>

#define BIT(signal) (1U << (signal))
#define END_OF_AWAIT BIT(0) // no signal has this number

static _Atomic uint32_t ignored_signals, arrived_signals;

IRT_FUNCTION(int, posix_watch_flag, guest_address flag)
{
    return interruptions_watch(flag);
}

IRT_FUNCTION(void, posix_interrupt, guest_address flag)
{
    interruptions_notify(flag);
}

static void post(uint32_t signals)
{
    int saved = errno;
    _Atomic uint32_t *pending = &control_signals()->pending;
    *pending |= signals;
    syscall(SYSCALL_FUTEX, pending, FUTEX_WAKE, 1);
    errno = saved;
}

static void post_own_signal(int signal)
{
    post(BIT(signal));
}

static void set_action(int signal, void (*handler)(int))
{
    sigaction(signal,
              &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
}

// The guest is not ended by the signals in `taken`. Of those, it has no wish to hear of `ignored`.
// A broken pipe is then only an error of the write. SIGTERM may also be sent to this process
// itself.
IRT_FUNCTION(void, posix_take_signals, uint32_t taken, uint32_t ignored)
{
    struct sandbox_signals *signals = control_signals();
    signals->pending &= ~(atomic_exchange(&ignored_signals, ignored) & ~END_OF_AWAIT);
    uint32_t changed = atomic_exchange(&signals->taken, taken) ^ taken;
    if (changed & BIT(SIGPIPE)) {
        output_flush(); // those writes were made under the old rule
        set_action(SIGPIPE, taken & BIT(SIGPIPE) ? SIG_IGN : SIG_DFL);
    }
    if (changed & BIT(SIGTERM))
        set_action(SIGTERM, taken & BIT(SIGTERM) ? post_own_signal : SIG_DFL);
}

// Waits for signals from outside, for posix_end_await, or until a timespec on CLOCK_MONOTONIC. The
// host wakes the word from another process, so this cannot go through wait_on.
IRT_FUNCTION(int, posix_await_signals, guest_address deadline_or_null, guest_address result)
{
    int64_t deadline = NO_DEADLINE;
    int error = deadline_or_null ? read_guest_timespec(deadline_or_null, &deadline) : 0;
    if (error || deadline < 0)
        return error ? error : EINVAL;
    int64_t real_deadline = guest_clock_to_real(deadline);
    struct __kernel_timespec time = {real_deadline / NANOSECONDS_PER_SECOND,
                                     real_deadline % NANOSECONDS_PER_SECOND};
    _Atomic uint32_t *pending = &control_signals()->pending;
    waits_count_stopped();
    long status = syscall(SYSCALL_FUTEX, pending, FUTEX_WAIT_BITSET, 0,
                          deadline == NO_DEADLINE ? NULL : &time, NULL, FUTEX_BITSET_MATCH_ANY);
    if (status != 0 && errno == ETIMEDOUT)
        guest_clock_advance_to(deadline);
    waits_count_running();
    uint32_t signals = atomic_exchange(pending, 0) & ~END_OF_AWAIT & ~ignored_signals;
    arrived_signals |= signals;
    return irt_store_u32(result, signals);
}

IRT_FUNCTION(void, posix_end_await)
{
    post(END_OF_AWAIT);
}

// Ends the run as the signal would have if the guest had not taken it. It returns if the signal is
// one that the guest only sent to itself.
IRT_FUNCTION(void, posix_end_by_signal, uint32_t signal)
{
    const uint32_t fatal = BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGTERM) | BIT(SIGUSR1) | BIT(SIGUSR2);
    if (signal >= 32 || !(BIT(signal) & ((arrived_signals & fatal) | BIT(SIGPIPE))))
        return;
    output_flush();
    set_action((int)signal, SIG_DFL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, (int)signal);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    tgkill(getpid(), gettid(), (int)signal);
}

// The thread that receives signals is the library's, and should not use up one of the program's.
IRT_FUNCTION(void, posix_allow_spare_thread)
{
    allow_spare_thread();
}

// For a handler that runs on a stack of its own. The limit only guards the guest against itself.
IRT_FUNCTION(guest_address, posix_swap_stack_limit, guest_address limit)
{
    guest_address old = current_thread->state.stack_limit;
    if (guest_writable(limit, 1))
        current_thread->state.stack_limit = limit;
    return old;
}

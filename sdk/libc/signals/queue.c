// The signals that have been sent and not yet taken, and the choice of a thread for each.
#include "signals.h"

#include "../system/clocks.h"

enum {
    QUEUE_SIZE = 1024,
    RESERVED_ROOM = 128, // for ordinary signals, when real-time ones have filled the rest
    FIRST_REAL_TIME = 32,
};

// How long a thread gets to take a signal itself, in nanoseconds. One that is computing shows it by
// the processor time that passes. Any other is only slow to be scheduled, or is in a call that
// cannot be interrupted.
#define PATIENCE INT64_C(10000000)
#define LONG_PATIENCE INT64_C(1000000000)

_Thread_local struct thread_signals __own_signals;
struct k_sigaction __signal_actions[_NSIG];
void (*__rouse_signal_thread)(void);
volatile int __replaced_thread;

static struct sent_signal queue[QUEUE_SIZE]; // the oldest first
static size_t queue_length;

// It is musl's lock on the list of threads. A wait for it only yields, and so runs no handler.
void __lock_signals(void)
{
    __tl_lock();
}

void __unlock_signals(void)
{
    __tl_unlock();
}

void __end_by_signal(int number)
{
    if (number == SIGABRT)
        __builtin_trap(); // so that the runtime reports it
    if (__has_posix())
        __posix.end_by_signal(number);
    __nacl_exit_group(128 + number);
    __builtin_unreachable();
}

pthread_t __find_thread(int id)
{
    pthread_t self = __pthread_self(), thread = self;
    while (thread->tid != id && thread->next != self)
        thread = thread->next;
    return thread->tid == id ? thread : NULL;
}

static bool is_for_this_thread(const struct sent_signal *signal)
{
    return signal->thread == ANY_THREAD || signal->thread == __pthread_self()->tid;
}

uint64_t __pending_signals(void)
{
    uint64_t set = 0;
    for (size_t index = 0; index < queue_length; index++)
        if (is_for_this_thread(&queue[index]))
            set |= BIT(queue[index].number);
    return set;
}

static struct sent_signal remove_at(size_t index)
{
    struct sent_signal signal = queue[index];
    memmove(&queue[index], &queue[index + 1], (--queue_length - index) * sizeof *queue);
    return signal;
}

static struct sent_signal take_at(size_t index)
{
    struct sent_signal signal = remove_at(index);
    if (signal.timer_overrun)
        *signal.timer_overrun = signal.overrun;
    return signal;
}

void __hand_signals_to(int thread)
{
    for (size_t index = 0; index < queue_length; index++)
        if (queue[index].thread == __pthread_self()->tid)
            queue[index].thread = thread;
}

void __discard_signal(int number)
{
    for (size_t index = queue_length; index > 0; index--)
        if (queue[index - 1].number == number)
            remove_at(index - 1);
}

void __discard_timer_signal(const int *timer_overrun)
{
    for (size_t index = queue_length; index > 0; index--)
        if (queue[index - 1].timer_overrun == timer_overrun)
            remove_at(index - 1);
}

static void discard_those_of_ended_threads(void)
{
    for (size_t index = queue_length; index > 0; index--)
        if (queue[index - 1].thread != ANY_THREAD && !__find_thread(queue[index - 1].thread))
            remove_at(index - 1);
}

bool __take_signal(uint64_t set, struct sent_signal *signal)
{
    uint64_t available = __pending_signals() & set;
    if (!available)
        return false;
    int lowest = __builtin_ctzll(available) + 1;
    size_t index = 0;
    while (queue[index].number != lowest || !is_for_this_thread(&queue[index]))
        index++;
    *signal = take_at(index);
    return true;
}

// How well a thread suits a signal: 0 if it blocks it. Linux too prefers the first thread.
static int suitability(pthread_t thread, int number)
{
    const struct thread_signals *state = signals_of(thread);
    if (state->awaited & BIT(number))
        return 4;
    if (state->blocked & BIT(number))
        return 0;
    if (thread == __pthread_self())
        return 3;
    if (state->is_signal_thread)
        return 0;
    return thread->tid == 1 ? 2 : 1;
}

// Null if every thread that could take it blocks it.
static pthread_t choose_thread(const struct sent_signal *signal)
{
    pthread_t self = __pthread_self(), thread = self, best = NULL;
    int best_suitability = 0;
    do {
        bool is_meant = signal->thread == ANY_THREAD || signal->thread == thread->tid;
        int found = is_meant ? suitability(thread, signal->number) : 0;
        if (found > best_suitability) {
            best = thread;
            best_suitability = found;
        }
        thread = thread->next;
    } while (thread != self);
    return best;
}

static void start_patience(struct sent_signal *signal)
{
    signal->time = __nanoseconds_now(CLOCK_MONOTONIC);
    signal->cpu_time = __nanoseconds_now(CLOCK_PROCESS_CPUTIME_ID);
}

void __renew_patience(void)
{
    for (size_t index = 0; index < queue_length; index++)
        if (is_for_this_thread(&queue[index]))
            start_patience(&queue[index]);
}

static bool is_late(const struct sent_signal *signal, const struct thread_signals *state,
                    int64_t now)
{
    if (state->awaited & BIT(signal->number))
        return false;
    if (now - signal->time >= LONG_PATIENCE || (state->is_busy && state->activity == COMPUTING))
        return true;
    return state->activity != WAITING_IN_IRT && now - signal->time >= PATIENCE &&
           __nanoseconds_now(CLOCK_PROCESS_CPUTIME_ID) - signal->cpu_time >= PATIENCE;
}

pthread_t __take_late_signal(struct sent_signal *signal, int64_t *next_look)
{
    int64_t now = __nanoseconds_now(CLOCK_MONOTONIC);
    for (size_t index = 0; index < queue_length; index++) {
        pthread_t thread = choose_thread(&queue[index]);
        if (!thread)
            continue;
        struct thread_signals *state = signals_of(thread);
        if (is_late(&queue[index], state, now)) {
            *signal = take_at(index);
            return thread;
        }
        // The thread that was chosen when the signal was sent may have blocked it since.
        if (!state->flag)
            __interrupt_thread(thread);
        if (now + PATIENCE / 2 < *next_look)
            *next_look = now + PATIENCE / 2;
    }
    return NULL;
}

// An ordinary signal is pending once at most, and so is the signal of a timer.
static bool merge(const struct sent_signal *signal)
{
    for (struct sent_signal *old = queue; old < queue + queue_length; old++) {
        if (signal->timer_overrun && old->timer_overrun == signal->timer_overrun) {
            if (__builtin_add_overflow(old->overrun, signal->overrun + 1LL, &old->overrun))
                old->overrun = INT_MAX;
            return true;
        }
        if (old->number == signal->number && old->thread == signal->thread &&
            signal->number < FIRST_REAL_TIME && !signal->timer_overrun)
            return true;
    }
    return false;
}

static long enqueue(struct sent_signal signal)
{
    if (merge(&signal))
        return 0;
    size_t room = signal.number < FIRST_REAL_TIME ? QUEUE_SIZE : QUEUE_SIZE - RESERVED_ROOM;
    if (queue_length >= room)
        discard_those_of_ended_threads();
    if (queue_length >= room)
        return -EAGAIN;
    start_patience(&signal);
    queue[queue_length++] = signal;
    return 0;
}

void __interrupt_thread(pthread_t thread)
{
    volatile int *flag = &signals_of(thread)->flag;
    a_store(flag, 1);
    if (thread != __pthread_self() && __has_posix())
        __posix.interrupt(flag);
}

long __send_signal(struct sent_signal signal)
{
    __lock_signals();
    pthread_t thread = choose_thread(&signal);
    void (*handler)(int) = __signal_actions[signal.number].handler;
    bool is_ignored =
        handler == SIG_IGN || (handler == SIG_DFL && (BIT(signal.number) & IGNORED_BY_DEFAULT));
    bool is_awaited = thread && (signals_of(thread)->awaited & BIT(signal.number));
    bool acts_now = thread && !is_awaited;
    if (acts_now && handler == SIG_DFL && !is_ignored)
        __end_by_signal(signal.number);
    bool is_queued = !(acts_now && is_ignored);
    long result = is_queued ? enqueue(signal) : 0;
    bool is_for_another = is_queued && thread && thread != __pthread_self();
    if (is_queued && thread)
        __interrupt_thread(thread);
    if (thread == __pthread_self()) // it is about to take the signal, however long it has computed
        __own_signals.is_busy = false;
    __unlock_signals();
    if (is_for_another && acts_now && __rouse_signal_thread)
        __rouse_signal_thread();
    return result;
}

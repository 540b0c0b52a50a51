// The signal thread. It starts when a program first needs it, and blocks every signal but while
// it runs a handler in the place of another thread.
#include "signals.h"

#include "../system/clocks.h"

#include <stdlib.h>

int64_t (*_Atomic __fire_timers)(void);

static pthread_t _Atomic signal_thread;

static void run_in_place_of(pthread_t thread, const struct sent_signal *signal)
{
    int id = thread->tid;
    struct thread_signals *state = signals_of(thread);
    state->is_busy = true;
    if (!thread->cancel) // it would cut short the thread's next write for nothing
        state->flag = 0;
    __replaced_thread = id;
    enum effect effect = __act_on_signal(signal, state->blocked);
    __hand_signals_to(id); // such as one that the handler has raised again, to die of it
    __replaced_thread = 0;
    thread = __find_thread(id);
    if (thread && effect != NO_HANDLER && signals_of(thread)->activity != COMPUTING) {
        signals_of(thread)->missed = effect;
        __interrupt_thread(thread);
    }
    __unlock_signals();
    __wake(&__replaced_thread, INT_MAX, 1);
}

// Returns when to look again.
static int64_t run_late_handlers(void)
{
    struct sent_signal signal;
    int64_t next_look = NEVER;
    __lock_signals();
    pthread_t thread = __take_late_signal(&signal, &next_look);
    if (!thread) {
        __unlock_signals();
        return next_look;
    }
    run_in_place_of(thread, &signal);
    return 0;
}

static bool is_last_thread(void)
{
    __lock_signals();
    bool is_last = __pthread_self()->next == __pthread_self();
    __unlock_signals();
    return is_last;
}

static void *serve(void *unused)
{
    (void)unused;
    __own_signals.is_signal_thread = true;
    while (!is_last_thread()) {
        int64_t (*fire_timers)(void) = __fire_timers;
        int64_t next_timer = fire_timers ? fire_timers() : NEVER;
        int64_t next_look = run_late_handlers();
        int64_t next = next_timer < next_look ? next_timer : next_look;
        struct timespec deadline = __timespec_from(next);
        uint32_t arrived = 0;
        __posix.await_signals(next == NEVER ? NULL : &deadline, &arrived);
        for (int number = 1; number < 32; number++)
            if (arrived & 1U << number)
                __send_signal((struct sent_signal){.number = number, .code = SI_KERNEL});
    }
    exit(0); // as the last of the program's own threads would have
}

// The caller is ending, and has left the list of threads, whose lock it holds.
void __note_thread_end(void)
{
    pthread_t thread = signal_thread;
    if (thread && thread->next == thread)
        __posix.end_await();
}

long __start_signal_thread(void)
{
    static volatile int lock[1];
    if (signal_thread || !__has_posix())
        return signal_thread ? 0 : -ENOSYS;
    sigset_t outer;
    __block_all_sigs(&outer);
    while (a_swap(lock, 1))
        __nacl_yield();
    pthread_t thread;
    int error = 0;
    if (!signal_thread) {
        __posix.allow_spare_thread();
        error = pthread_create(&thread, NULL, serve, NULL);
        if (!error)
            signal_thread = thread;
    }
    a_store(lock, 0);
    __restore_sigs(&outer);
    return -error;
}

// Signals, which the library builds from a few calls of pnacl-irt-posix.
//
// Guest code cannot be interrupted, but a wait in the IRT can. A signal is put in a queue, and the
// flag of the thread that should take it is set. If that thread waits, or soon begins to, its wait
// ends and it runs the handler itself. If it goes on computing, the library's signal thread runs
// the handler in its place. That thread also keeps the timers, and receives the signals from
// outside.
#pragma once

#include "../system/posix.h"

#include <ksigaction.h>
#include <pthread_impl.h>
#include <signal.h>
#include <string.h>

#define BIT(signal) (UINT64_C(1) << ((signal) - 1))
#define UNBLOCKABLE (BIT(SIGKILL) | BIT(SIGSTOP))

// As for a process group that has no shell over it, the signals that would stop it are ignored.
#define IGNORED_BY_DEFAULT                                                                         \
    (BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGTSTP) | BIT(SIGTTIN) |     \
     BIT(SIGTTOU))

#define NEVER INT64_MAX // in place of a time
#define ANY_THREAD 0

// What the handlers that have run mean for a call that they interrupted. The higher value wins.
enum effect {
    NO_HANDLER,
    MAY_RESTART,
    INTERRUPTS,
};

enum activity {
    COMPUTING,
    WRITING, // in a call that seldom waits
    WAITING_IN_IRT,
};

// Other threads may look at this while they hold the lock.
struct thread_signals {
    volatile int flag; // the IRT does not let the thread wait while this is set
    bool is_signal_thread;
    bool is_watched; // the IRT knows of the flag
    _Atomic uint64_t blocked;
    uint64_t awaited; // by sigwait
    _Atomic enum activity activity;
    _Atomic bool is_busy;       // it has not waited since a handler last had to run in its place
    _Atomic enum effect missed; // of such a handler, which ended during a call
    stack_t stack;              // for handlers
};

extern _Thread_local struct thread_signals __own_signals;

static inline struct thread_signals *signals_of(pthread_t thread)
{
    uintptr_t offset = (uintptr_t)&__own_signals - (uintptr_t)__pthread_self();
    return (struct thread_signals *)((uintptr_t)thread + offset);
}

static inline uint64_t bits_of(const void *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits & ~UNBLOCKABLE;
}

struct sent_signal {
    int number, code;
    int thread; // its id, or ANY_THREAD
    union sigval value;
    int overrun;
    int *timer_overrun;     // if a timer sent it: gets the overrun once the signal is taken
    int64_t time, cpu_time; // since when its thread could have taken it
};

// queue.c

extern struct k_sigaction __signal_actions[_NSIG];

// Set once there is a handler. It starts the signal thread if need be, and has it look again.
extern void (*__rouse_signal_thread)(void);

// The id of the thread in whose place a handler is running, or 0. It is woken as a futex.
extern volatile int __replaced_thread;

// Guards the queue, the actions and the timers, and keeps threads from ending.
void __lock_signals(void);
void __unlock_signals(void);

_Noreturn void __end_by_signal(int number);

// These need the lock.
pthread_t __find_thread(int id);
uint64_t __pending_signals(void);   // for this thread
void __renew_patience(void);        // this thread could not take its signals until now
void __hand_signals_to(int thread); // those that were sent to this one
void __discard_signal(int number);
void __discard_timer_signal(const int *timer_overrun);

// Removes the first signal in the set that this thread may take. Returns false if there is none.
bool __take_signal(uint64_t set, struct sent_signal *signal);

// Removes a signal that its thread has been too slow to take, and returns that thread. Otherwise it
// returns null, and lowers `*next_look` to when there may be one.
pthread_t __take_late_signal(struct sent_signal *signal, int64_t *next_look);

// Takes the lock, and queues a signal or takes its default action. Returns 0 or a negative errno.
// If this thread is to run the handler, the caller must deliver it.
long __send_signal(struct sent_signal signal);

// Ends the thread's wait, or its next one. The caller keeps it from ending meanwhile.
void __interrupt_thread(pthread_t thread);

// delivery.c

// Runs the handlers of this thread's pending signals.
enum effect __deliver_signals(void);

// Needs the lock, and lets go of it meanwhile. The handler runs with `blocked` and its own mask.
enum effect __act_on_signal(const struct sent_signal *signal, uint64_t blocked);

siginfo_t __describe_signal(const struct sent_signal *signal);
bool __is_on_signal_stack(void);

// thread.c

// Returns 0 or a negative errno.
long __start_signal_thread(void);

// Called on the signal thread: fires the timers that are due, and returns when to call it again.
extern int64_t (*_Atomic __fire_timers)(void);

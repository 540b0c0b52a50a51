// A waiting thread is roused by waking its word, or by a real signal if it is in a system call.
// Either can come just before the thread blocks, and be missed. So the notifier repeats it until
// the thread has left that wait.
#include "irt/interruptions.h"

#include "sandbox/guest_clock.h"
#include "sandbox/memory.h"
#include "sandbox/waits.h"

#include <pthread.h>
#include <signal.h>

#define ROUSING_SIGNAL SIGURG
#define FIRST_PAUSE 20000     // nanoseconds between two attempts, which doubles
#define LONGEST_PAUSE 2000000 // up to this

// A record is never freed, so a notifier needs no lock. A later thread uses it again.
struct watcher {
    struct watcher *next;
    _Atomic guest_address flag; // 0 if the record is free
    _Atomic pid_t thread;
    _Atomic uint32_t phase;               // counts up, and is odd during a wait
    const _Atomic uint32_t *_Atomic word; // that it waits on; null for a system call
};

static struct watcher *_Atomic watchers;
static _Thread_local struct watcher *own;
static pthread_key_t exit_key;

static void do_nothing(int signal)
{
    (void)signal;
}

static void give_up_record(void *watcher)
{
    ((struct watcher *)watcher)->flag = 0;
}

static void prepare(void)
{
    pthread_key_create(&exit_key, give_up_record);
    sigaction(ROUSING_SIGNAL, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK},
              NULL);
}

static struct watcher *take_record(guest_address flag)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct watcher *watcher = watchers;
    while (watcher && watcher->flag)
        watcher = watcher->next;
    if (!watcher && (watcher = calloc(1, sizeof *watcher))) {
        watcher->next = watchers;
        watchers = watcher;
    }
    if (watcher)
        watcher->flag = flag;
    pthread_mutex_unlock(&lock);
    return watcher;
}

int interruptions_watch(guest_address flag)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flag % sizeof(uint32_t) != 0 || !guest_readable(flag, sizeof(uint32_t)))
        return EFAULT;
    pthread_once(&once, prepare);
    if (!own)
        own = take_record(flag);
    if (!own)
        return ENOMEM;
    own->flag = flag;
    own->thread = gettid();
    return pthread_setspecific(exit_key, own);
}

static bool is_set(guest_address flag)
{
    const _Atomic uint32_t *word = guest_readable(flag, sizeof *word);
    return word && *word != 0;
}

static void rouse(struct watcher *watcher, guest_address flag)
{
    uint32_t phase = watcher->phase;
    for (long pause = FIRST_PAUSE; phase % 2 == 1 && watcher->phase == phase && is_set(flag);) {
        const _Atomic uint32_t *word = watcher->word;
        if (word)
            wake_waiters(word, UINT32_MAX);
        else
            tgkill(getpid(), watcher->thread, ROUSING_SIGNAL);
        ppoll(NULL, 0, &(struct timespec){.tv_nsec = pause}, NULL);
        if (pause < LONGEST_PAUSE)
            pause *= 2;
    }
}

void interruptions_notify(guest_address flag)
{
    for (struct watcher *watcher = watchers; watcher && flag; watcher = watcher->next)
        if (watcher->flag == flag)
            rouse(watcher, flag);
}

static bool begin_waiting_on(const _Atomic uint32_t *word)
{
    if (!own)
        return true;
    own->word = word;
    own->phase++;
    if (!is_set(own->flag))
        return true;
    own->phase++;
    return false;
}

bool interruptible_begin(void)
{
    return begin_waiting_on(NULL);
}

void interruptible_end(void)
{
    if (own)
        own->phase++;
}

int interruptible_wait(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock,
                       int64_t deadline)
{
    if (!begin_waiting_on(word))
        return EINTR;
    int result = wait_in_guest_time(word, expected, clock, deadline);
    interruptible_end();
    if (result != 0 || !own || !is_set(own->flag))
        return result;
    wake_waiters(word, 1); // the wake may have been a real one, which some thread must act on
    return EINTR;
}

static struct timespec time_until(int64_t deadline)
{
    int64_t left = deadline - clock_now(CLOCK_MONOTONIC);
    if (left < 0)
        return (struct timespec){0};
    int64_t seconds = left / NANOSECONDS_PER_SECOND;
    return (struct timespec){(time_t)(seconds < INT32_MAX ? seconds : INT32_MAX),
                             (long)(left % NANOSECONDS_PER_SECOND)};
}

int interruptible_poll(struct pollfd *entries, size_t count, int64_t deadline)
{
    int64_t real_deadline = guest_clock_to_real(deadline);
    for (;;) {
        struct timespec timeout = deadline == 0 ? (struct timespec){0} : time_until(real_deadline);
        if (!interruptible_begin()) // what is ready already comes before an interruption
            return ppoll(entries, count, &(struct timespec){0}, NULL) > 0 ? 0 : EINTR;
        int ready = ppoll(entries, count, deadline == NO_DEADLINE ? NULL : &timeout, NULL);
        interruptible_end();
        if (ready == 0) // only the kernel can wait for descriptors, so virtual time catches up
            guest_clock_advance_to(deadline);
        if (ready >= 0)
            return 0;
        if (errno != EINTR)
            return errno;
    }
}

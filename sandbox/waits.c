// The wait queues are here rather than in the kernel because only a waker that knows its waiters
// can count them as running before it blocks itself.
#include "sandbox/waits.h"

#include "sandbox/guest_clock.h"
#include "sandbox/guest_thread.h"
#include "sandbox/processor.h"

#include <linux/futex.h>
#include <linux/time_types.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#define BUCKET_BITS 6

enum {
    WAITING,
    CLAIMED, // a waker has taken it from its queue, and is still using it
    WOKEN,
};

struct waiter {
    TAILQ_ENTRY(waiter) link;
    const _Atomic uint32_t *word;
    clockid_t clock;
    int64_t deadline;
    bool is_guest;
    bool is_virtual; // the deadline is on the virtual CLOCK_MONOTONIC
    bool has_expired;
    uint32_t thread_id;
    _Atomic uint32_t state;
};

TAILQ_HEAD(queue, waiter);

static struct bucket {
    _Alignas(64) pthread_mutex_t lock;
    struct queue waiters; // set up by the first use
} buckets[1 << BUCKET_BITS];

// The lower half counts running guest threads. The upper half changes whenever one starts to run.
static _Atomic uint64_t activity;
static void (*_Atomic idle_observer)(void);
static _Thread_local bool is_running_guest;

static struct bucket *lock_bucket(const _Atomic uint32_t *word)
{
    struct bucket *bucket = &buckets[(uint32_t)(uintptr_t)word * 0x9e3779b1U >> (32 - BUCKET_BITS)];
    pthread_mutex_lock(&bucket->lock);
    if (TAILQ_EMPTY(&bucket->waiters))
        TAILQ_INIT(&bucket->waiters);
    return bucket;
}

void waits_count_running(void)
{
    activity += (UINT64_C(1) << 32) + 1;
}

void waits_count_stopped(void)
{
    void (*observer)(void) = NULL;
    if ((uint32_t)--activity == 0)
        observer = idle_observer;
    if (observer)
        observer();
}

void waits_set_guest_thread(bool is_guest)
{
    is_running_guest = is_guest;
}

void waits_observe_idle(void (*observer)(void))
{
    idle_observer = observer;
}

// Returns false once the deadline has passed.
static bool sleep_in_state(struct waiter *waiter, uint32_t state)
{
    int64_t deadline = waiter->deadline < 0 ? 0 : waiter->deadline;
    struct __kernel_timespec time = {deadline / NANOSECONDS_PER_SECOND,
                                     deadline % NANOSECONDS_PER_SECOND};
    int operation =
        FUTEX_WAIT_BITSET_PRIVATE | (waiter->clock == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0);
    bool is_timed = state == WAITING && deadline != NO_DEADLINE && !waiter->is_virtual;
    return syscall(SYSCALL_FUTEX, &waiter->state, operation, state, is_timed ? &time : NULL, NULL,
                   FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

// Fails if a waker came first.
static bool give_up(struct waiter *waiter)
{
    struct bucket *bucket = lock_bucket(waiter->word);
    bool is_queued = waiter->state == WAITING;
    if (is_queued) {
        if (waiter->is_guest)
            waits_count_running();
        TAILQ_REMOVE(&bucket->waiters, waiter, link);
    }
    pthread_mutex_unlock(&bucket->lock);
    return is_queued;
}

static int wait_as(struct waiter *waiter, uint32_t expected)
{
    waiter->is_guest = is_running_guest;
    struct bucket *bucket = lock_bucket(waiter->word);
    bool is_unchanged = *waiter->word == expected;
    if (is_unchanged)
        TAILQ_INSERT_TAIL(&bucket->waiters, waiter, link);
    pthread_mutex_unlock(&bucket->lock);
    if (!is_unchanged)
        return EAGAIN;

    is_running_guest = false;
    if (waiter->is_guest)
        waits_count_stopped();
    for (uint32_t state; (state = waiter->state) != WOKEN;) {
        if (!sleep_in_state(waiter, state) && give_up(waiter)) {
            waiter->has_expired = true;
            break;
        }
    }
    is_running_guest = waiter->is_guest;
    return waiter->has_expired ? ETIMEDOUT : 0;
}

int wait_on(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock, int64_t deadline)
{
    return wait_as(&(struct waiter){.word = word, .clock = clock, .deadline = deadline}, expected);
}

int wait_in_guest_time(const _Atomic uint32_t *word, uint32_t expected, clockid_t clock,
                       int64_t deadline)
{
    if (!guest_clock_is_virtual() || deadline == NO_DEADLINE)
        return wait_on(word, expected, clock, deadline);
    int64_t now = guest_clock_now(CLOCK_MONOTONIC), now_on_clock = guest_clock_now(clock);
    struct waiter waiter = {
        .word = word,
        .clock = CLOCK_MONOTONIC,
        .deadline = deadline > now_on_clock ? deadline - now_on_clock + now : now,
        .is_virtual = true,
        .thread_id = current_thread ? current_thread->id : UINT32_MAX,
    };
    return wait_as(&waiter, expected);
}

// With the bucket's lock.
static void claim(struct bucket *bucket, struct waiter *waiter, struct queue *claimed)
{
    if (waiter->is_guest)
        waits_count_running();
    TAILQ_REMOVE(&bucket->waiters, waiter, link);
    TAILQ_INSERT_TAIL(claimed, waiter, link);
    waiter->state = CLAIMED;
}

static void wake_claimed(struct queue *claimed)
{
    for (struct waiter *waiter = TAILQ_FIRST(claimed), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        waiter->state = WOKEN; // it may now be gone, and a wake at a stale address is harmless
        syscall(SYSCALL_FUTEX, &waiter->state, FUTEX_WAKE_PRIVATE, 1);
    }
}

uint32_t wake_waiters(const _Atomic uint32_t *word, uint32_t limit)
{
    struct queue claimed = TAILQ_HEAD_INITIALIZER(claimed);
    struct waiter *waiter, *next;
    uint32_t count = 0;
    struct bucket *bucket = lock_bucket(word);
    for (waiter = TAILQ_FIRST(&bucket->waiters); waiter && count < limit; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (waiter->word == word) {
            claim(bucket, waiter, &claimed);
            count++;
        }
    }
    pthread_mutex_unlock(&bucket->lock);
    wake_claimed(&claimed);
    return count;
}

// A place in the order in which virtual waits time out.
struct turn {
    int64_t deadline;
    uint32_t thread_id;
};

static bool comes_by(const struct waiter *waiter, struct turn turn)
{
    if (!waiter->is_virtual || waiter->deadline > turn.deadline)
        return false;
    return waiter->deadline < turn.deadline || waiter->thread_id <= turn.thread_id;
}

static void expire_through(struct turn last)
{
    struct queue claimed = TAILQ_HEAD_INITIALIZER(claimed);
    for (struct bucket *bucket = buckets; bucket < buckets + COUNT_OF(buckets); bucket++) {
        pthread_mutex_lock(&bucket->lock);
        for (struct waiter *waiter = TAILQ_FIRST(&bucket->waiters), *next; waiter; waiter = next) {
            next = TAILQ_NEXT(waiter, link);
            if (comes_by(waiter, last)) {
                waiter->has_expired = true;
                claim(bucket, waiter, &claimed);
            }
        }
        pthread_mutex_unlock(&bucket->lock);
    }
    wake_claimed(&claimed);
}

bool waits_expire_earliest(void)
{
    struct turn first = {NO_DEADLINE, UINT32_MAX};
    for (struct bucket *bucket = buckets; bucket < buckets + COUNT_OF(buckets); bucket++) {
        pthread_mutex_lock(&bucket->lock);
        for (const struct waiter *waiter = TAILQ_FIRST(&bucket->waiters); waiter;
             waiter = TAILQ_NEXT(waiter, link))
            if (comes_by(waiter, first))
                first = (struct turn){waiter->deadline, waiter->thread_id};
        pthread_mutex_unlock(&bucket->lock);
    }
    if (first.deadline >= VIRTUAL_TIME_END)
        return false;
    guest_clock_advance_to(first.deadline);
    expire_through(first);
    return true;
}

void waits_expire_all_due(void)
{
    expire_through((struct turn){guest_clock_now(CLOCK_MONOTONIC), UINT32_MAX});
}

static int64_t monotonic_deadline(const struct waiter *waiter)
{
    int64_t deadline = waiter->deadline;
    if (waiter->is_virtual)
        return guest_clock_to_real(deadline);
    if (deadline != NO_DEADLINE && waiter->clock == CLOCK_REALTIME &&
        __builtin_add_overflow(deadline, clock_now(CLOCK_MONOTONIC) - clock_now(CLOCK_REALTIME),
                               &deadline))
        return waiter->deadline < 0 ? 0 : NO_DEADLINE;
    return deadline;
}

bool waits_all_blocked(int64_t *earliest_deadline)
{
    uint64_t before = activity;
    if ((uint32_t)before != (is_running_guest ? 1U : 0U))
        return false;
    *earliest_deadline = NO_DEADLINE;
    for (size_t index = 0; index < COUNT_OF(buckets); index++) {
        pthread_mutex_lock(&buckets[index].lock);
        for (const struct waiter *waiter = TAILQ_FIRST(&buckets[index].waiters); waiter;
             waiter = TAILQ_NEXT(waiter, link)) {
            int64_t deadline = waiter->is_guest ? monotonic_deadline(waiter) : NO_DEADLINE;
            if (deadline < *earliest_deadline)
                *earliest_deadline = deadline;
        }
        pthread_mutex_unlock(&buckets[index].lock);
    }
    return activity == before;
}

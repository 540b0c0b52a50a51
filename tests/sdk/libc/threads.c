#include "check.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <threads.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t signal_from_thread;

static void run_threads(void *(*function)(void *))
{
    pthread_t threads[4];
    for (uintptr_t i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, function, (void *)i) == 0);
    for (uintptr_t i = 0; i < 4; i++) {
        void *result;
        CHECK(pthread_join(threads[i], &result) == 0 && result == (void *)i);
    }
}

static unsigned turn;

static void *take_turns(void *index)
{
    pthread_mutex_lock(&mutex);
    for (int round = 0; round < 500; round++) {
        while (turn % 4 != (uintptr_t)index)
            pthread_cond_wait(&changed, &mutex);
        turn++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&mutex);
    return index;
}

CASE(condition_variables_hand_over)
{
    run_threads(take_turns);
    CHECK(turn == 2000);
}

static _Thread_local int initialised = 42;
static _Thread_local _Alignas(64) char zeroed[5000];
static pthread_barrier_t barrier;
static pthread_key_t key;
static atomic_int destroyed;

static void count_destruction(void *value)
{
    destroyed += value != NULL;
}

static void *use_own_variables(void *index)
{
    CHECK(initialised == 42 && !zeroed[4999] && (uintptr_t)zeroed % 64 == 0);
    zeroed[4999] = (char)(uintptr_t)index;
    errno = initialised = (int)(uintptr_t)index;
    pthread_setspecific(key, &initialised);
    pthread_barrier_wait(&barrier);
    CHECK(initialised == (intptr_t)index && errno == initialised && zeroed[4999] == initialised);
    return index;
}

CASE(each_thread_has_its_own_variables)
{
    initialised = 7;
    CHECK(!pthread_barrier_init(&barrier, NULL, 4) && !pthread_key_create(&key, count_destruction));
    run_threads(use_own_variables);
    CHECK(initialised == 7 && destroyed == 4);
}

static int post(void *unused)
{
    (void)unused;
    return sem_post(&signal_from_thread) + 5;
}

// Together their stacks are far more than the memory limit.
CASE(detached_threads_free_their_stacks)
{
    for (int i = 0; i < 1000; i++) {
        thrd_t thread;
        CHECK(thrd_create(&thread, post, NULL) == thrd_success);
        CHECK(thrd_detach(thread) == thrd_success && sem_wait(&signal_from_thread) == 0);
    }
}

CASE(c11_threads_give_results_and_time_out)
{
    thrd_t thread;
    mtx_t lock;
    cnd_t never;
    int result;
    struct timespec deadline, now;
    CHECK(!thrd_create(&thread, post, NULL) && !thrd_join(thread, &result) && result == 5);
    CHECK(!mtx_init(&lock, mtx_plain) && !cnd_init(&never) && !mtx_lock(&lock));
    CHECK(timespec_get(&deadline, TIME_UTC));
    deadline.tv_nsec += (999999999 - deadline.tv_nsec) / 50;
    CHECK(cnd_timedwait(&never, &lock, &deadline) == thrd_timedout && timespec_get(&now, TIME_UTC));
    CHECK(now.tv_sec > deadline.tv_sec || now.tv_nsec >= deadline.tv_nsec);
}

struct wide {
    int parts[5];
};
static _Atomic struct wide wide_counter;

static void *count_widely(void *index)
{
    for (int round = 0; round < 10000; round++) {
        struct wide old = wide_counter, new;
        do {
            CHECK(old.parts[0] == old.parts[4]);
            new = (struct wide){{old.parts[0] + 1, 0, 0, 0, old.parts[4] + 1}};
        } while (!atomic_compare_exchange_weak(&wide_counter, &old, new));
    }
    return index;
}

CASE(large_atomic_objects_are_atomic)
{
    run_threads(count_widely);
    struct wide total = wide_counter;
    CHECK(total.parts[4] == 40000);
}

static void unlock(void *locked)
{
    pthread_mutex_unlock(locked);
}

static void *wait_for_ever(void *sleeps)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    sem_post(&signal_from_thread);
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): cancellation must unlock it
    while (sleeps ? !sleep(1000) : !pthread_cond_wait(&changed, &mutex))
        continue;
    pthread_cleanup_pop(0);
    return NULL;
}

CASE(cancellation_wakes_a_waiting_thread)
{
    for (uintptr_t round = 0; round < 100; round++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, wait_for_ever, (void *)(round % 2)) == 0);
        CHECK(sem_wait(&signal_from_thread) == 0 && pthread_cancel(thread) == 0);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
}

static void *outlive(void *main_thread)
{
    CHECK(pthread_join(main_thread, NULL) == 0);
    puts("passed");
    return NULL;
}

CASE(the_last_thread_ends_the_process)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, outlive, pthread_self()) == 0);
    pthread_exit(NULL);
}

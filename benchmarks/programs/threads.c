// Threads and atomics: workers take batches from a shared counter, and count keys in a lock-free
// hash table.
#include "workload.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    WORKERS = 2,
    SLOTS = 1 << 19,
    BATCHES = 500,
    BATCH_SIZE = 1000
};

static struct {
    _Atomic uint32_t key, count;
} table[SLOTS];

static _Atomic uint32_t next_batch;
static _Thread_local uint64_t random_state;
static pthread_barrier_t barrier;
static pthread_mutex_t totals_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t total_distinct, total_weight;
static int rounds;

// Returns whether the key is new.
static bool count_key(uint32_t key)
{
    for (uint32_t slot = key * 2654435761u >> 8;; slot++) {
        slot %= SLOTS;
        uint32_t found = atomic_load_explicit(&table[slot].key, memory_order_acquire);
        bool is_new = !found && atomic_compare_exchange_strong(&table[slot].key, &found, key);
        if (is_new || found == key) {
            atomic_fetch_add_explicit(&table[slot].count, 1, memory_order_relaxed);
            return is_new;
        }
    }
}

static void count_batch(uint32_t batch)
{
    random_state = batch;
    uint32_t distinct = 0;
    for (int index = 0; index < BATCH_SIZE; index++)
        distinct += count_key(1 + random_below(&random_state, SLOTS / 2));
    pthread_mutex_lock(&totals_lock);
    total_distinct += distinct;
    pthread_mutex_unlock(&totals_lock);
}

static void empty_share(uint32_t worker)
{
    uint64_t weight = 0;
    for (uint32_t slot = worker * (SLOTS / WORKERS); slot < (worker + 1) * (SLOTS / WORKERS);
         slot++) {
        weight += (uint64_t)atomic_load(&table[slot].key) * atomic_load(&table[slot].count);
        atomic_store_explicit(&table[slot].key, 0, memory_order_release);
        atomic_store_explicit(&table[slot].count, 0, memory_order_release);
    }
    pthread_mutex_lock(&totals_lock);
    total_weight += weight;
    pthread_mutex_unlock(&totals_lock);
}

static void *work(void *worker)
{
    for (int round = 0; round < rounds; round++) {
        for (uint32_t batch; (batch = atomic_fetch_add(&next_batch, 1)) < BATCHES;)
            count_batch((uint32_t)round * BATCHES + batch);
        pthread_barrier_wait(&barrier);
        empty_share((uint32_t)(uintptr_t)worker);
        atomic_store(&next_batch, 0);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    rounds = parse_rounds(argc, argv);
    announce("threads", rounds);
    pthread_t workers[WORKERS];
    pthread_barrier_init(&barrier, NULL, WORKERS);
    for (uintptr_t index = 0; index < WORKERS; index++)
        require(pthread_create(&workers[index], NULL, work, (void *)index) == 0,
                "cannot start a thread");
    for (int index = 0; index < WORKERS; index++)
        pthread_join(workers[index], NULL);
    printf("%" PRIu64 " %" PRIu64 "\n", total_distinct, total_weight);
    return 0;
}

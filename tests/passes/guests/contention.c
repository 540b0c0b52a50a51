// Threads apply an atomic operation to one word, and exchange it in between to keep it moving. If
// no update is lost, the changes that the threads believe they made add up to the word's last
// value.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum {
    THREADS = 4,
    ROUNDS = 20000
};

// test_contention.py makes these. Values are bit patterns, extended with zeroes.
extern const struct operation {
    const char *name;
    uint64_t (*update)(void *word, uint64_t operand);
    uint64_t (*exchange)(void *word, uint64_t value);
    uint64_t (*model)(uint64_t old, uint64_t operand); // the same update, not atomic
    uint64_t (*from_number)(int number);
} operations[];

static const struct operation *operation;
static uint64_t word, total_change;
static pthread_barrier_t barrier;

static void *contend(void *seed)
{
    uint32_t state = (uint32_t)(uintptr_t)seed;
    uint64_t change = 0;
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++) {
        state = state * 1664525 + 1013904223;
        uint64_t operand = operation->from_number((int)(state >> 26) - 32);
        if (round % 3) {
            uint64_t old = operation->update(&word, operand);
            change += operation->model(old, operand) - old;
        } else {
            change += operand - operation->exchange(&word, operand);
        }
    }
    __atomic_fetch_add(&total_change, change, __ATOMIC_RELAXED);
    return NULL;
}

int main(void)
{
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (operation = operations; operation->name; operation++) {
        word = total_change = 0;
        pthread_t threads[THREADS];
        for (uintptr_t i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, contend, (void *)i))
                return 1;
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        printf("%s: %s\n", operation->name, word == total_change ? "right" : "wrong");
    }
    return 0;
}

// Litmus tests of the memory model: `litmus NAME ROUNDS` prints how many rounds ended in the
// outcome that sequential consistency forbids.
//
// Each round has fresh variables. The two threads meet before each batch of rounds and then run
// free, so they overlap whenever both have a processor, and a busy machine costs little time.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BATCH 1000
#define SPINS_BEFORE_YIELDING 20000

static struct cell {
    _Alignas(64) _Atomic int atomic;
    int plain;
} cells[BATCH][2];

static int seen[2][BATCH];

// Store buffering: each thread stores to its own variable, then loads the other's. Acquire and
// release allow both loads to miss, and that is as weak as a pexe's atomics get.
static int store_buffering_unfenced(int side, struct cell *cell)
{
    atomic_store_explicit(&cell[side].atomic, 1, memory_order_release);
    return !atomic_load_explicit(&cell[!side].atomic, memory_order_acquire);
}

static int store_buffering_seq_cst(int side, struct cell *cell)
{
    cell[side].atomic = 1;
    return !cell[!side].atomic;
}

static int store_buffering_fence(int side, struct cell *cell)
{
    atomic_store_explicit(&cell[side].atomic, 1, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
    return !atomic_load_explicit(&cell[!side].atomic, memory_order_acquire);
}

static int store_buffering_fence_all(int side, struct cell *cell)
{
    cell[side].plain = 1;
    __sync_synchronize();
    return !cell[!side].plain;
}

// Message passing: whoever sees the flag must see the data.
static int message_passing(int side, struct cell *cell)
{
    if (side == 1)
        return atomic_load_explicit(&cell[1].atomic, memory_order_acquire) && !cell[0].plain;
    cell[0].plain = 1;
    atomic_store_explicit(&cell[1].atomic, 1, memory_order_release);
    return true;
}

static int message_passing_fence_all(int side, struct cell *cell)
{
    int flag = cell[1].plain;
    if (side == 0)
        cell[0].plain = 1;
    __sync_synchronize();
    if (side == 1)
        return flag && !cell[0].plain;
    cell[1].plain = 1;
    return true;
}

// Dekker's lock, around an increment that is not atomic: the two must not read the same count.
static int dekker(int side, struct cell *cell)
{
    static _Atomic int turn;
    cell[side].atomic = 1;
    while (cell[!side].atomic) {
        if (turn == side)
            continue;
        cell[side].atomic = 0;
        while (turn != side)
            sched_yield();
        cell[side].atomic = 1;
    }
    int count = cell[0].plain++;
    turn = !side;
    cell[side].atomic = 0;
    return count == 0;
}

// A round is forbidden if both sides return true.
#define TEST(name) {#name, name}
static const struct test {
    const char *name;
    int (*round)(int side, struct cell *cell);
} tests[] =
    {
        TEST(store_buffering_unfenced),
        TEST(store_buffering_seq_cst),
        TEST(store_buffering_fence),
        TEST(store_buffering_fence_all),
        TEST(message_passing),
        TEST(message_passing_fence_all),
        TEST(dekker),
        {0},
},
  *test = tests;

static long rounds, forbidden;

static void meet(int side)
{
    static _Atomic unsigned arrivals[2];
    unsigned arrival = ++arrivals[side];
    for (unsigned spins = 0; arrivals[!side] < arrival; spins++)
        if (spins > SPINS_BEFORE_YIELDING)
            sched_yield();
}

static void *run_side(void *is_second)
{
    int side = is_second != NULL;
    for (long done = 0; done < rounds; done += BATCH) {
        meet(side);
        // Going opposite ways, the threads are sure to cross; going the same way, they may race
        // for many rounds.
        bool backwards = side == 1 && done / BATCH % 2 == 1;
        for (int step = 0; step < BATCH; step++) {
            int round = backwards ? BATCH - 1 - step : step;
            seen[side][round] = test->round(side, cells[round]);
        }
        meet(side);
        if (side == 0) {
            for (int round = 0; round < BATCH; round++)
                forbidden += seen[0][round] && seen[1][round];
            memset(cells, 0, sizeof cells);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    while (argc == 3 && test->name && strcmp(test->name, argv[1]) != 0)
        test++;
    if (argc != 3 || !test->name)
        return EXIT_FAILURE;
    rounds = strtol(argv[2], NULL, 10);
    pthread_t second;
    if (pthread_create(&second, NULL, run_side, &second) != 0)
        return EXIT_FAILURE;
    run_side(NULL);
    pthread_join(second, NULL);
    printf("%ld\n", forbidden);
}

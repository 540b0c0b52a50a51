// Does what its arguments name, in turn. The phases that spin go on until a byte arrives on
// standard input, so a test can wait for the JIT without timing anything. Each checks its own sums.
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static atomic_bool is_told_to_stop;

static void *wait_for_byte(void *unused)
{
    char byte;
    is_told_to_stop = read(STDIN_FILENO, &byte, 1) >= 0;
    return unused;
}

// The optimiser would put a function that touches no memory into its caller's loop.
APART static uint64_t hot_function(uint64_t sum, uint64_t term)
{
    static volatile uint64_t one = 1;
    return sum + term * one;
}

APART static int spin_in_calls(void)
{
    uint64_t count = 0, sum = 0;
    while (!is_told_to_stop)
        sum = hot_function(sum, 2 * count++ + 1);
    return sum == count * count;
}

#define TEN_TIMES(step) step step step step step step step step step step

static uint32_t stir(uint32_t value)
{
    return value * 33 ^ value >> 7;
}

APART static uint32_t large_function(uint32_t value) // NOLINT(readability-function-size)
{
    TEN_TIMES(TEN_TIMES(TEN_TIMES(value = stir(stir(value));)))
    return value;
}

static int check_large_call(uint32_t seed)
{
    uint32_t expected = seed;
    for (int step = 0; step < 2000; step++)
        expected = stir(expected);
    return large_function(seed) == expected;
}

static int spin_in_large_calls(void)
{
    for (uint32_t seed = 0; !is_told_to_stop; seed++)
        if (!check_large_call(seed))
            return 0;
    return 1;
}

// Some milliseconds of work in the large function.
static int call_briefly(void)
{
    uint32_t value = 1;
    for (int count = 0; count < 8000; count++)
        value = large_function(value);
    return check_large_call(value);
}

APART static int jump_back(void)
{
    static jmp_buf place;
    volatile int count = 0;
    setjmp(place);
    if (++count < 3)
        longjmp(place, 1);
    return count == 3;
}

// Each level has a loop, so that a call may be taken over at any depth.
APART static uint32_t descend(uint32_t depth) // NOLINT(misc-no-recursion)
{
    uint32_t levels = 0;
    for (volatile int turn = 0; turn < 100; turn++)
        if (turn == 50)
            levels = depth > 0 ? descend(depth - 1) + 1 : 0;
    return levels;
}

// Integers, a float and an array on the guest stack are all live inside the nest.
APART static int spin_in_nest(void)
{
    volatile int side = 50;
    uint64_t rounds = 0, sum = 0, cells[8] = {0};
    double steps = 0;
    for (; !is_told_to_stop; rounds++) {
        for (int row = 0; row < side; row++) {
            for (int column = 0; column < side; column++) {
                sum += (uint64_t)(row * 50 + column);
                cells[(row + column) % 8]++;
                steps += 0.5;
            }
        }
    }
    uint64_t counted = 0;
    for (int cell = 0; cell < 8; cell++)
        counted += cells[cell];
    return sum == rounds * (2500 * 2499 / 2) && counted == rounds * 2500 &&
           steps == (double)rounds * 1250;
}

APART static double many_arguments(int a, int b, int c, int d, int e, int f, int g, double x,
                                   float y, int64_t z)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + x * y + (double)z;
}

static pthread_barrier_t start;

static void *race(void *result)
{
    volatile int one = 1;
    pthread_barrier_wait(&start);
    *(double *)result =
        many_arguments(one, one, one, one, one, one, one, one * 0.5, (float)one * 4, one * 70LL);
    return NULL;
}

APART static int race_threads(void)
{
    enum {
        THREADS = 16
    };
    pthread_t threads[THREADS];
    double results[THREADS];
    int are_right = 1;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, race, &results[index]);
    for (int index = 0; index < THREADS; index++) {
        pthread_join(threads[index], NULL);
        are_right &= results[index] == 100;
    }
    return are_right;
}

static int spin(int (*phase)(void))
{
    pthread_t listener;
    is_told_to_stop = 0;
    pthread_create(&listener, NULL, wait_for_byte, NULL);
    int is_right = phase();
    pthread_join(listener, NULL);
    return is_right;
}

static int run_phase(const char *name)
{
    if (strcmp(name, "calls") == 0)
        return spin(spin_in_calls);
    if (strcmp(name, "large") == 0)
        return spin(spin_in_large_calls);
    if (strcmp(name, "nest") == 0)
        return spin(spin_in_nest);
    if (strcmp(name, "race") == 0)
        return race_threads();
    if (strcmp(name, "brief") == 0)
        return call_briefly();
    if (strcmp(name, "jump") == 0)
        return jump_back();
    if (strcmp(name, "deep") == 0)
        return descend(500000) == 500000;
    if (strcmp(name, "pause") == 0)
        wait_for_byte(NULL);
    return 1;
}

int main(int count, char **words)
{
    for (int index = 1; index < count; index++) {
        puts(run_phase(words[index]) ? "right" : "wrong");
        fflush(stdout);
    }
}

// What the workloads share. Each takes one argument, a number of rounds, prints a line as soon as
// it is ready to work, and then prints results that are the same on every engine.
#ifndef BENCHMARKS_PROGRAMS_WORKLOAD_H
#define BENCHMARKS_PROGRAMS_WORKLOAD_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

static inline void *allocate(size_t size)
{
    void *memory = malloc(size);
    require(memory != NULL, "out of memory");
    return memory;
}

static inline int parse_rounds(int argc, char **argv)
{
    int rounds = argc == 2 ? atoi(argv[1]) : 0;
    require(rounds > 0, "the one argument is a number of rounds");
    return rounds;
}

// The harness takes this line for the first output.
static inline void announce(const char *name, int rounds)
{
    printf("%s: %d rounds\n", name, rounds);
    fflush(stdout);
}

static inline uint32_t random_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits(state) * limit >> 32);
}

// Strictly between 0 and 1.
static inline double random_fraction(uint64_t *state)
{
    return (random_bits(state) + 0.5) / 4294967296.0;
}

static inline uint64_t fold(uint64_t checksum, uint64_t value)
{
    return (checksum ^ value) * 0x100000001b3u + (checksum >> 32);
}

#endif

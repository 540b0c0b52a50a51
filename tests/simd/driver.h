// Runs each check of a generated program on the same edge and random values, and prints a hash of
// its results. The program defines ROUNDS. As WebAssembly it has no C library, and exports hash_of.
#include <stddef.h>
#include <stdint.h>

enum {
    OPERANDS = 5,
    SIZE = 64 // of the largest operand: four vectors
};

union value {
    _Alignas(16) uint8_t bytes[SIZE];
    uint32_t floats[SIZE / 4];
    uint64_t doubles[SIZE / 8];
};

struct check {
    // A pointer among the operands points to `memory`, which counts as a result too.
    void (*compute)(const union value *operands, union value *result, union value *memory);
    int float_size; // of the result's lanes, or 0
};

extern const struct check checks[];
extern const size_t check_count;

static union value rounds[ROUNDS][OPERANDS];
static uint64_t state = 1;

static uint64_t next_random(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 31;
}

static uint64_t pick(uint64_t count)
{
    return (next_random() >> 20) % count;
}

static uint64_t random_integer(int bits)
{
    const uint64_t lowest = UINT64_C(1) << (bits - 1);
    switch (pick(6)) {
    case 0: return pick(5) - 2;
    case 1: return lowest + pick(5) - 2;
    case 2: return pick(140) - 70; // counts of shifts, indices and lengths
    case 3: return (UINT64_C(1) << pick((uint64_t)bits)) - pick(2);
    default: return next_random();
    }
}

// Few digits make ties and exact cancellation common.
static uint64_t random_float(int bits)
{
    const int fraction_bits = bits == 32 ? 23 : 52;
    const uint64_t bias = bits == 32 ? 127 : 1023, all = (UINT64_C(1) << fraction_bits) - 1;
    const uint64_t exponents[] = {0,
                                  2 * bias + 1,
                                  2 * bias,
                                  1 + pick(60),
                                  bias / 2 - 30 + pick(60),
                                  bias + 31,
                                  bias + 63,
                                  pick(2 * bias),
                                  bias - 2 + pick(60),
                                  bias - 2 + pick(6),
                                  bias - 2 + pick(6),
                                  bias - 2 + pick(6)};
    const uint64_t random = next_random();
    const uint64_t fractions[] = {
        0, all, 1, random << (fraction_bits - 3), random << (fraction_bits / 2), random};
    uint64_t sign = pick(2) << (bits - 1);
    uint64_t exponent = exponents[pick(sizeof exponents / sizeof *exponents)];
    return sign | exponent << fraction_bits | (fractions[pick(6)] & all);
}

// All operands of a round have the same kind of lane, and some lanes are equal.
static void fill(union value *operands)
{
    const int kind = (int)pick(6), size = kind < 4 ? 1 << kind : 4 * (kind - 3);
    const uint64_t sameness = pick(5);
    for (int i = 0; i < OPERANDS; i++) {
        for (int offset = 0; offset < SIZE; offset += size) {
            uint64_t lane = kind < 4 ? random_integer(8 * size) : random_float(8 * size);
            if (i > 0 && pick(8) < sameness)
                __builtin_memcpy(&lane, operands[pick((uint64_t)i)].bytes + offset, (size_t)size);
            __builtin_memcpy(operands[i].bytes + offset, &lane, (size_t)size);
        }
    }
}

// The bits of a NaN are the processor's own.
static void unify_nans(union value *result, int float_size)
{
    for (int i = 0; float_size == 4 && i < SIZE / 4; i++)
        if (result->floats[i] << 1 > 0xff000000)
            result->floats[i] = UINT32_MAX;
    for (int i = 0; float_size == 8 && i < SIZE / 8; i++)
        if (result->doubles[i] << 1 > UINT64_C(0xffe0000000000000))
            result->doubles[i] = UINT64_MAX;
}

uint32_t hash_of(size_t index);
uint32_t hash_of(size_t index)
{
    for (int round = 0; index == 0 && round < ROUNDS; round++)
        fill(rounds[round]);
    uint64_t hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        union value result = {{0}}, memory = rounds[round][OPERANDS - 1];
        checks[index].compute(rounds[round], &result, &memory);
        unify_nans(&result, checks[index].float_size);
        for (int i = 0; i < SIZE / 8; i++) {
            hash = (hash ^ result.doubles[i]) * 0x9e3779b97f4a7c15U + memory.doubles[i];
            hash ^= hash >> 29;
        }
    }
    return (uint32_t)hash;
}

#ifndef __wasm__
#include <stdio.h>

int main(void)
{
    for (size_t i = 0; i < check_count; i++)
        printf("%u\n", (unsigned)hash_of(i));
}
#endif

// Instruction words in an image, which may be unaligned. Hosts and targets are all little-endian.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t read_word(const uint8_t *place)
{
    uint32_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

static inline void write_word(uint8_t *place, uint32_t word)
{
    memcpy(place, &word, sizeof word);
}

// Stores a signed value in the low bits of a word, if it fits.
static inline bool write_signed_field(uint8_t *place, unsigned bits, int64_t value)
{
    uint32_t mask = UINT32_MAX >> (32 - bits);
    write_word(place, (read_word(place) & ~mask) | ((uint32_t)value & mask));
    return value >= -(INT64_C(1) << (bits - 1)) && value < INT64_C(1) << (bits - 1);
}

static inline int64_t read_signed_field(const uint8_t *place, unsigned bits)
{
    return (int32_t)(read_word(place) << (32 - bits)) >> (32 - bits);
}

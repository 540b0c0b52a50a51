// Instruction words in an image, which may be unaligned. Hosts and targets are all little-endian.
#pragma once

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

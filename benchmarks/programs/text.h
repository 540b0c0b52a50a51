// Input for the compressors.
#ifndef BENCHMARKS_PROGRAMS_TEXT_H
#define BENCHMARKS_PROGRAMS_TEXT_H

#include "workload.h"

enum {
    VOCABULARY = 5000
};

// Lines of words, some of which are far more frequent than others.
static inline void write_text(char *text, unsigned capacity, uint64_t *random)
{
    static const char letters[] = "eeeetttaaooiinnsshrdlcumwfgypbvk";
    for (unsigned size = 0; size < capacity;) {
        uint64_t word = random_below(random, 1 + random_below(random, VOCABULARY));
        for (uint64_t length = 2 + word % 8; length > 0 && size < capacity - 1; length--)
            text[size++] = letters[random_below(&word, sizeof letters - 1)];
        text[size++] = random_below(random, 12) ? ' ' : '\n';
    }
}

#endif

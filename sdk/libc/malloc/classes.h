// The middle layer of the allocator: for each size class, spans cut into equal blocks, which all
// threads share.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Classes go up by 16 bytes to 256, and then in four steps to each power of two. Class 0 is unused.
enum {
    LARGEST_FINE = 256,
    FINE_CLASSES = LARGEST_FINE / 16
};
enum {
    LARGEST_SMALL = 128 << 10,
    CLASS_COUNT = FINE_CLASSES + 9 * 4 + 1
};

struct block {
    struct block *next;
};

static inline unsigned class_of(size_t size)
{
    if (__builtin_expect(size <= LARGEST_FINE, 1))
        return size ? (size + 15) / 16 : 1;
    unsigned power = 31 - (unsigned)__builtin_clz(size - 1);
    return FINE_CLASSES + 1 + (power - 8) * 4 + ((size - 1) >> (power - 2) & 3);
}

static inline size_t class_size(unsigned size_class)
{
    if (size_class <= FINE_CLASSES)
        return size_class * 16;
    unsigned step = size_class - FINE_CLASSES - 1;
    return (size_t)(5 + step % 4) << (6 + step / 4);
}

// Makes a list of up to `wanted` blocks, and returns how many. None means that there is no memory.
unsigned __take_blocks(unsigned size_class, unsigned wanted, struct block **list);

// Takes back up to `count` blocks from the start of a list, and returns the rest.
struct block *__return_blocks(unsigned size_class, struct block *list, unsigned count);

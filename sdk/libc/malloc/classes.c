// A span has a bit for each block, which is set while the block is free. So blocks go out in the
// order of their addresses, however they came back, and what a program allocates together lies
// together.
#include "classes.h"

#include "pages.h"

#include <lock.h>

enum {
    WORD_BITS = 32
};

static struct class_state {
    _Alignas(64) volatile int lock[1];
    page_number open_spans; // those that have a block to give
    uint16_t span_length, blocks_per_span;
    uint32_t reciprocal; // of the size, times 2^32 and rounded up
} classes[CLASS_COUNT];

static size_t bitmap_size(size_t block_count)
{
    return (block_count + WORD_BITS - 1) / WORD_BITS * sizeof(uint32_t);
}

// Takes the fewest pages that waste at most an eighth.
static void choose_span_length(struct class_state *state, size_t size)
{
    size_t bytes = PAGE_BYTES;
    while (bytes % size > bytes / 8)
        bytes += PAGE_BYTES;
    size_t count = bytes / size;
    while (count > WORD_BITS && count * size + bitmap_size(count) > bytes)
        count--;
    state->span_length = (uint16_t)(bytes >> PAGE_SHIFT);
    state->blocks_per_span = (uint16_t)count;
    state->reciprocal = UINT32_MAX / size + 1;
}

// The bits of many blocks are at the end of their span.
static uint32_t *free_bits(const struct class_state *state, page_number page)
{
    if (state->blocks_per_span <= WORD_BITS)
        return &__spans[page].free_bits;
    char *end = page_address(page) + ((size_t)state->span_length << PAGE_SHIFT);
    return (uint32_t *)(end - bitmap_size(state->blocks_per_span));
}

static void set_use(page_number page, unsigned use)
{
    for (unsigned i = 0; i < __spans[page].length; i++) {
        __page_uses[page + i] = (uint8_t)use;
        __spans[page + i].first = page;
    }
}

static bool open_new_span(unsigned size_class)
{
    struct class_state *state = &classes[size_class];
    if (!state->span_length)
        choose_span_length(state, class_size(size_class));
    page_number page = __allocate_pages(state->span_length, 1);
    if (!page)
        return false;
    set_use(page, size_class);
    __spans[page].used = 0;
    __builtin_memset(free_bits(state, page), 0xff, bitmap_size(state->blocks_per_span));
    span_list_add(&state->open_spans, page);
    return true;
}

// Returns the new end of the list. The span must have that many free blocks, so the spare bits of
// its last word are never reached.
static struct block **take_lowest(unsigned size_class, page_number page, unsigned count,
                                  struct block **list)
{
    size_t size = class_size(size_class);
    char *first = page_address(page);
    for (uint32_t *word = free_bits(&classes[size_class], page); count > 0; word++) {
        uint32_t bits = *word;
        for (; bits && count > 0; bits &= bits - 1, count--) {
            *list = (struct block *)(first + (size_t)__builtin_ctz(bits) * size);
            list = &(*list)->next;
        }
        *word = bits;
        first += WORD_BITS * size;
    }
    return list;
}

unsigned __take_blocks(unsigned size_class, unsigned wanted, struct block **list)
{
    struct class_state *state = &classes[size_class];
    unsigned taken = 0;
    LOCK(state->lock);
    while (taken < wanted && (state->open_spans || (!taken && open_new_span(size_class)))) {
        page_number page = state->open_spans;
        unsigned count = state->blocks_per_span - __spans[page].used;
        if (count > wanted - taken)
            count = wanted - taken;
        else
            span_list_remove(&state->open_spans, page);
        list = take_lowest(size_class, page, count, list);
        __spans[page].used += (uint16_t)count;
        taken += count;
    }
    UNLOCK(state->lock);
    *list = NULL;
    return taken;
}

static void return_block(struct class_state *state, struct block *block)
{
    page_number page = __spans[page_of(block)].first;
    struct span *span = &__spans[page];
    uint32_t offset = (uint32_t)((char *)block - page_address(page));
    uint32_t index = (uint32_t)((uint64_t)offset * state->reciprocal >> 32);
    free_bits(state, page)[index / WORD_BITS] |= 1U << index % WORD_BITS;
    if (span->used-- == state->blocks_per_span)
        span_list_add(&state->open_spans, page);
    if (!span->used) {
        span_list_remove(&state->open_spans, page);
        set_use(page, PAGE_OTHER);
        __free_pages(page);
    }
}

struct block *__return_blocks(unsigned size_class, struct block *list, unsigned count)
{
    struct class_state *state = &classes[size_class];
    LOCK(state->lock);
    for (; list && count; count--) {
        struct block *block = list;
        list = block->next;
        return_block(state, block);
    }
    UNLOCK(state->lock);
    return list;
}

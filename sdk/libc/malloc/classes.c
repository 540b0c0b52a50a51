#include "classes.h"

#include "pages.h"

#include <lock.h>

static struct class_state {
    _Alignas(64) volatile int lock[1];
    page_number open_spans; // those that have a block to give
    uint16_t span_length, blocks_per_span;
} classes[CLASS_COUNT];

// Takes the fewest pages that waste at most an eighth.
static void choose_span_length(struct class_state *state, size_t size)
{
    size_t bytes = PAGE_BYTES;
    while (bytes % size > bytes / 8)
        bytes += PAGE_BYTES;
    state->span_length = (uint16_t)(bytes >> PAGE_SHIFT);
    state->blocks_per_span = (uint16_t)(bytes / size);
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
    __spans[page].used = __spans[page].carved = 0;
    __spans[page].unused = NULL;
    span_list_add(&state->open_spans, page);
    return true;
}

// All of them at once, because counting some off would wait for memory at each.
static unsigned take_returned_blocks(struct span *span, struct block **list)
{
    *list = span->unused;
    span->unused = NULL;
    return span->carved - span->used;
}

static unsigned carve_blocks(page_number page, size_t size, unsigned count, struct block **list)
{
    char *next = page_address(page) + __spans[page].carved * size;
    for (unsigned i = 0; i < count; i++, next += size) {
        *list = (struct block *)next;
        list = &(*list)->next;
    }
    *list = NULL;
    __spans[page].carved += (uint16_t)count;
    return count;
}

unsigned __take_blocks(unsigned size_class, unsigned wanted, struct block **list)
{
    struct class_state *state = &classes[size_class];
    unsigned taken = 0;
    LOCK(state->lock);
    if (state->open_spans || open_new_span(size_class)) {
        page_number page = state->open_spans;
        struct span *span = &__spans[page];
        unsigned fresh = state->blocks_per_span - span->carved;
        taken = span->unused ? take_returned_blocks(span, list)
                             : carve_blocks(page, class_size(size_class),
                                            wanted < fresh ? wanted : fresh, list);
        span->used += (uint16_t)taken;
        if (span->used == state->blocks_per_span)
            span_list_remove(&state->open_spans, page);
    }
    UNLOCK(state->lock);
    return taken;
}

static void return_block(struct class_state *state, struct block *block)
{
    page_number page = __spans[page_of(block)].first;
    struct span *span = &__spans[page];
    block->next = span->unused;
    span->unused = block;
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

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

unsigned __take_blocks(unsigned size_class, unsigned wanted, struct block **list)
{
    struct class_state *state = &classes[size_class];
    size_t size = class_size(size_class);
    unsigned taken = 0;
    LOCK(state->lock);
    while (taken < wanted && (state->open_spans || (!taken && open_new_span(size_class)))) {
        page_number page = state->open_spans;
        struct span span = __spans[page];
        for (; taken < wanted && span.used < state->blocks_per_span; taken++, span.used++) {
            struct block *block = span.unused;
            if (block)
                span.unused = block->next;
            else
                block = (struct block *)(page_address(page) + span.carved++ * size);
            *list = block;
            list = &block->next;
        }
        __spans[page] = span;
        if (span.used == state->blocks_per_span)
            span_list_remove(&state->open_spans, page);
    }
    UNLOCK(state->lock);
    *list = NULL;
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

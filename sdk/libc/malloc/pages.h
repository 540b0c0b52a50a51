// The bottom layer of the allocator: spans of whole 64 KiB pages.
//
// There are only 65536 pages, so every fact about one is in a flat table and blocks need no header.
// Page 0 is never mapped, which lets its number stand for none.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PAGE_SHIFT = 16,
    PAGE_BYTES = 1 << PAGE_SHIFT,
    PAGE_COUNT = 1 << 16
};

typedef uint16_t page_number;

// The entry of a span's first page describes the span.
struct span {
    page_number first; // of the span that this page is in: set in each page of a span of small
                       // blocks, and in both ends of a free one
    uint16_t length;   // in pages
    page_number next, previous;
    union {
        struct {
            uint16_t used;      // blocks that are out
            uint32_t free_bits; // one for each of the others, if they are few: see classes.c
        };
        bool is_zero; // of a free span, and of one just allocated
    };
};

// One for each page. It is mapped with the first, so a program that never allocates stays small.
extern struct span *__spans;

// What each page is used for: one of these, or a size class.
enum {
    PAGE_OTHER = 0,
    PAGE_FREE_END = 255
};
extern uint8_t __page_uses[PAGE_COUNT];

static inline page_number page_of(const void *address)
{
    return (page_number)((uintptr_t)address >> PAGE_SHIFT);
}

static inline char *page_address(page_number page)
{
    return (char *)((uintptr_t)page << PAGE_SHIFT);
}

static inline void span_list_add(page_number *head, page_number page)
{
    __spans[page].previous = 0;
    __spans[page].next = *head;
    if (*head)
        __spans[*head].previous = page;
    *head = page;
}

static inline void span_list_remove(page_number *head, page_number page)
{
    const struct span *span = &__spans[page];
    *(span->previous ? &__spans[span->previous].next : head) = span->next;
    if (span->next)
        __spans[span->next].previous = span->previous;
}

// The alignment is in pages too. Returns 0 if there is no memory.
page_number __allocate_pages(size_t length, size_t alignment);
void __free_pages(page_number page);

// Changes the length of a span where it lies. Shrinking always succeeds.
bool __resize_pages(page_number page, size_t length);

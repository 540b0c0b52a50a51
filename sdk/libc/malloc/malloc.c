// The top layer of the allocator. Each thread keeps some free blocks of every size class, so most
// calls take no lock and touch nothing that is shared. Anything larger is a span of its own.
#include "classes.h"
#include "pages.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread_impl.h>
#include <stdlib.h>

#define OUT_OF_LINE __attribute__((noinline))

enum {
    BATCH_BYTES = 16 << 10,
    LARGEST_BATCH = 128
};

// A cache holds up to two batches, and trades one at a time.
static _Thread_local struct cache {
    struct block *blocks;
    int room; // how many more it may hold; starts at zero, so that the first free sets it
} caches[CLASS_COUNT];

static unsigned batch_size(unsigned size_class)
{
    unsigned count = BATCH_BYTES / class_size(size_class);
    return count < 1 ? 1 : count > LARGEST_BATCH ? LARGEST_BATCH : count;
}

static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static size_t pages_for(size_t size)
{
    return (size >> PAGE_SHIFT) + (size % PAGE_BYTES != 0);
}

static void empty_caches(void)
{
    for (unsigned size_class = 1; size_class < CLASS_COUNT; size_class++) {
        if (caches[size_class].blocks)
            __return_blocks(size_class, caches[size_class].blocks, UINT_MAX);
        caches[size_class] = (struct cache){0};
    }
}

// pthread_exit calls this hook, made for the dynamic linker, after all of the program's code.
void __dl_thread_cleanup(void)
{
    empty_caches();
}

OUT_OF_LINE static void *allocate_large(size_t size, size_t alignment)
{
    if (size > PTRDIFF_MAX)
        return out_of_memory();
    page_number page = __allocate_pages(pages_for(size), pages_for(alignment));
    if (!page) {
        empty_caches(); // their blocks may be all that holds spans
        page = __allocate_pages(pages_for(size), pages_for(alignment));
    }
    return page ? page_address(page) : out_of_memory();
}

OUT_OF_LINE static void *refill_and_allocate(unsigned size_class)
{
    struct block *blocks;
    unsigned count = __take_blocks(size_class, batch_size(size_class), &blocks);
    if (!count)
        return out_of_memory();
    caches[size_class] =
        (struct cache){blocks->next, (int)(2 * batch_size(size_class) - count + 1)};
    return blocks;
}

static inline void *allocate_small(unsigned size_class)
{
    struct cache *cache = &caches[size_class];
    struct block *block = cache->blocks;
    if (__builtin_expect(!block, 0))
        return refill_and_allocate(size_class);
    cache->blocks = block->next;
    cache->room++;
    return block;
}

static inline void *allocate(size_t size)
{
    if (__builtin_expect(size > LARGEST_SMALL, 0))
        return allocate_large(size, 1);
    return allocate_small(class_of(size));
}

OUT_OF_LINE static void make_room(unsigned size_class)
{
    struct cache *cache = &caches[size_class];
    struct block *newest = cache->blocks;
    unsigned batch = batch_size(size_class);
    cache->room += (int)(newest->next ? batch : 2 * batch);
    if (newest->next)
        newest->next = __return_blocks(size_class, newest->next, batch);
}

OUT_OF_LINE static void free_large(void *memory)
{
    if (!memory)
        return;
    if (memory != page_address(page_of(memory)) || __page_uses[page_of(memory)] != PAGE_OTHER)
        __builtin_trap(); // it is not from malloc, or is free already
    __free_pages(page_of(memory));
}

static inline void deallocate(void *memory)
{
    unsigned size_class = __page_uses[page_of(memory)];
    if (__builtin_expect(size_class - 1 >= CLASS_COUNT, 0)) {
        free_large(memory);
        return;
    }
    struct cache *cache = &caches[size_class];
    struct block *block = memory;
    block->next = cache->blocks;
    cache->blocks = block;
    if (__builtin_expect(--cache->room < 0, 0))
        make_room(size_class);
}

// These two are not inlined, because the optimiser takes what they return for a new object.
OUT_OF_LINE void *__libc_malloc(size_t size)
{
    return allocate(size);
}

OUT_OF_LINE void __libc_free(void *memory)
{
    deallocate(memory);
}

void *__libc_calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return out_of_memory();
    void *memory = __libc_malloc(total);
    if (memory && (total <= LARGEST_SMALL || !__spans[page_of(memory)].is_zero))
        __builtin_memset(memory, 0, total);
    return memory;
}

size_t malloc_usable_size(void *memory)
{
    if (!memory)
        return 0;
    unsigned size_class = __page_uses[page_of(memory)];
    return size_class ? class_size(size_class)
                      : (size_t)__spans[page_of(memory)].length << PAGE_SHIFT;
}

// A large block that has to move gets a quarter more, so that growing by steps stays linear.
static void *allocate_to_grow(size_t size)
{
    page_number page = size > LARGEST_SMALL && size <= PTRDIFF_MAX
                           ? __allocate_pages(pages_for(size + size / 4), 1)
                           : 0;
    return page ? page_address(page) : allocate(size);
}

OUT_OF_LINE void *__libc_realloc(void *memory, size_t size)
{
    if (!memory)
        return allocate(size);
    size_t old_size = malloc_usable_size(memory);
    if (size <= old_size && (size > old_size / 2 || old_size == class_size(1)))
        return memory;
    bool stays_large = size > LARGEST_SMALL && __page_uses[page_of(memory)] == PAGE_OTHER;
    if (stays_large && size <= PTRDIFF_MAX && __resize_pages(page_of(memory), pages_for(size)))
        return memory;
    void *moved = allocate_to_grow(size);
    if (!moved)
        return size <= old_size ? memory : NULL;
    __builtin_memcpy(moved, memory, size < old_size ? size : old_size);
    deallocate(memory);
    return moved;
}

// The library's own blocks stay with this allocator even if the program brings another.
weak_alias(__libc_malloc, malloc);
weak_alias(__libc_free, free);
weak_alias(__libc_calloc, calloc);
weak_alias(__libc_realloc, realloc);

// Spans start on a page, so blocks are aligned to any power of two that divides their size.
void *aligned_alloc(size_t alignment, size_t size)
{
    if (!alignment || (alignment & (alignment - 1))) {
        errno = EINVAL;
        return NULL;
    }
    if (size > LARGEST_SMALL || alignment > PAGE_BYTES)
        return allocate_large(size ?: 1, alignment);
    unsigned size_class = class_of(size > alignment ? size : alignment);
    while (class_size(size_class) % alignment)
        size_class++;
    return allocate_small(size_class);
}

#include "pages.h"
#include "../memory_limit.h"

#include <lock.h>
#include <sys/mman.h>
#include <system_calls.h>

enum {
    BIN_COUNT = 64,      // free spans are listed by length; the last bin has all the longer ones
    LARGEST_GROWTH = 64, // pages mapped ahead of need
    MOST_KEPT = 1024,    // free pages, beyond which they go back to the system
    SHARE_OF_LIMIT = 32, // under a memory limit, no more than this part of it is kept
};

struct span *__spans;
uint8_t __page_uses[PAGE_COUNT];

static struct {
    volatile int lock[1];
    page_number bins[BIN_COUNT];
    uint64_t occupied_bins;
    size_t mapped, free; // in pages
    size_t most_kept;    // set with the first mapping
} heap;

static unsigned bin_of(size_t length)
{
    return length < BIN_COUNT ? length : BIN_COUNT - 1;
}

static void mark_ends(page_number page, uint8_t use)
{
    size_t last = page + __spans[page].length - 1U;
    __page_uses[page] = __page_uses[last] = use;
    __spans[page].first = __spans[last].first = page;
}

static void list_free(page_number page, size_t length, bool is_zero)
{
    __spans[page].length = (uint16_t)length;
    __spans[page].is_zero = is_zero;
    mark_ends(page, PAGE_FREE_END);
    span_list_add(&heap.bins[bin_of(length)], page);
    heap.occupied_bins |= UINT64_C(1) << bin_of(length);
    heap.free += length;
}

static size_t unlist_free(page_number page)
{
    size_t length = __spans[page].length;
    mark_ends(page, PAGE_OTHER);
    span_list_remove(&heap.bins[bin_of(length)], page);
    if (!heap.bins[bin_of(length)])
        heap.occupied_bins &= ~(UINT64_C(1) << bin_of(length));
    heap.free -= length;
    return length;
}

// Frees pages, joined with any free neighbours. Returns the start of the whole.
static page_number join_free(page_number page, size_t length, bool is_zero)
{
    page_number after = (page_number)(page + length);
    if (__page_uses[after] == PAGE_FREE_END) {
        is_zero &= __spans[after].is_zero;
        length += unlist_free(after);
    }
    if (__page_uses[page - 1] == PAGE_FREE_END) {
        page = __spans[page - 1].first;
        is_zero &= __spans[page].is_zero;
        length += unlist_free(page);
    }
    list_free(page, length, is_zero);
    return page;
}

static void unmap_free(page_number page)
{
    size_t length = unlist_free(page);
    heap.mapped -= length;
    __nacl_munmap(page_address(page), length << PAGE_SHIFT);
}

static void release(page_number page, size_t length)
{
    page = join_free(page, length, false);
    // Free pages count against a limit, and the host may need the room. Otherwise only a long span
    // is worth a system call.
    bool is_limited = heap.most_kept < MOST_KEPT;
    if (heap.free > heap.most_kept && (is_limited || __spans[page].length >= BIN_COUNT))
        unmap_free(page);
}

static void unmap_all_free(void)
{
    while (heap.occupied_bins)
        unmap_free(heap.bins[__builtin_ctzll(heap.occupied_bins)]);
}

int __malloc_give_back(void)
{
    LOCK(heap.lock);
    bool had_free_pages = heap.free > 0;
    unmap_all_free();
    UNLOCK(heap.lock);
    return had_free_pages;
}

static void *map_zeroes(void *hint, size_t size)
{
    long address =
        __nacl_mmap_once(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (unsigned long)address > -4096UL ? NULL : (void *)address;
}

static void start_heap(void)
{
    __spans = map_zeroes(NULL, PAGE_COUNT * sizeof *__spans);
    size_t share = __nacl_page_limit() / SHARE_OF_LIMIT;
    heap.most_kept = share < MOST_KEPT ? share : MOST_KEPT;
}

static page_number map(page_number hint, size_t length)
{
    if (!__spans)
        start_heap();
    void *address = __spans ? map_zeroes(page_address(hint), length << PAGE_SHIFT) : NULL;
    if (address)
        heap.mapped += length;
    return page_of(address);
}

// A request that needs all of a fresh mapping is not joined, so calloc knows that it is zero.
static page_number grow(size_t length)
{
    size_t ahead = heap.mapped / 4 < LARGEST_GROWTH ? heap.mapped / 4 + 4 : LARGEST_GROWTH;
    if (__spans && ahead > heap.most_kept)
        ahead = heap.most_kept;
    page_number page = length < ahead ? map(0, ahead) : 0;
    if (page)
        return join_free(page, ahead, true);
    if (!(page = map(0, length))) {
        unmap_all_free();
        page = map(0, length);
    }
    if (page)
        list_free(page, length, true);
    return page;
}

static page_number find_best_fit(size_t length)
{
    uint64_t bins = heap.occupied_bins >> bin_of(length);
    if (!bins)
        return 0;
    unsigned bin = bin_of(length) + (unsigned)__builtin_ctzll(bins);
    if (bin < BIN_COUNT - 1)
        return heap.bins[bin];
    page_number best = 0;
    for (page_number page = heap.bins[bin]; page; page = __spans[page].next)
        if (__spans[page].length >= length &&
            (!best || __spans[page].length < __spans[best].length))
            best = page;
    return best;
}

// Takes `length` pages from `start` on out of the free span at `page`.
static void carve(page_number page, page_number start, size_t length)
{
    bool is_zero = __spans[page].is_zero;
    size_t end = page + unlist_free(page);
    if (start > page)
        list_free(page, (size_t)(start - page), is_zero);
    if (start + length < end)
        list_free((page_number)(start + length), end - start - length, is_zero);
    __spans[start].length = (uint16_t)length;
    __spans[start].is_zero = is_zero;
}

page_number __allocate_pages(size_t length, size_t alignment)
{
    size_t padded = length + alignment - 1;
    if (padded >= PAGE_COUNT)
        return 0;
    LOCK(heap.lock);
    page_number page = find_best_fit(padded) ?: grow(padded);
    page_number start = (page_number)((page + alignment - 1) & -alignment);
    if (page)
        carve(page, start, length);
    UNLOCK(heap.lock);
    return start;
}

void __free_pages(page_number page)
{
    LOCK(heap.lock);
    release(page, __spans[page].length);
    UNLOCK(heap.lock);
}

static size_t free_length_at(page_number page)
{
    return __page_uses[page] == PAGE_FREE_END ? __spans[page].length : 0;
}

// The runtime takes a hint if the pages there are vacant.
static bool take_pages_at(page_number page, size_t length)
{
    size_t present = free_length_at(page);
    if (present < length) {
        page_number hint = (page_number)(page + present), mapped = map(hint, length - present);
        if (mapped)
            mapped = join_free(mapped, length - present, true);
        if (mapped && mapped != page)
            unmap_free(mapped);
    }
    if (free_length_at(page) < length)
        return false;
    carve(page, page, length);
    return true;
}

bool __resize_pages(page_number page, size_t length)
{
    size_t old_length = __spans[page].length;
    if (length == old_length)
        return true;
    if (page + length >= PAGE_COUNT)
        return false;
    LOCK(heap.lock);
    bool fits =
        length < old_length || take_pages_at((page_number)(page + old_length), length - old_length);
    if (length < old_length)
        release((page_number)(page + length), old_length - length);
    if (fits)
        __spans[page].length = (uint16_t)length;
    UNLOCK(heap.lock);
    return fits;
}

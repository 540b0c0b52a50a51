// A record is a block from malloc. It is charged before it is allocated, at the size that malloc
// really uses for it, and refunded when it is freed.
//
// But freed memory stays resident, since malloc keeps it for later. So once enough has been freed,
// malloc is told to give it back. It can give back only whole pages, and a hole between two records
// may hold none. What the holes keep resident is "stranded", and is charged too.
#include "irt/pepper/records.h"

#include "sandbox/control.h"

#include <assert.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

// Memory is given back once the records have shrunk by this much, plus an eighth of what is left.
#define KEPT_FREE (4 * (size_t)MIB)

#define MAPPING_THRESHOLD (2 * (size_t)MIB)

static _Atomic size_t total; // of the records' costs

// Since memory was last given back. A race between threads only makes that happen early or late.
static _Atomic size_t peak, change_count;

static size_t stranded, hole_count; // as they were then

// A larger block gets a mapping of its own, which realloc grows without a second copy.
void records_start(void)
{
    mallopt(M_MMAP_THRESHOLD, MAPPING_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE);
}

void end_for_lack_of_memory(void)
{
    end_with_message(SANDBOX_FAILED, "the module's Pepper objects do not fit in its memory");
}

void *must_have(void *allocation)
{
    if (!allocation)
        end_for_lack_of_memory();
    return allocation;
}

// With the word that malloc puts before each block.
static size_t cost_of(void *record)
{
    return record ? malloc_usable_size(record) + sizeof(size_t) : 0;
}

static void note_change(size_t old_cost, size_t cost)
{
    size_t now = total += cost - old_cost;
    if (now > peak)
        atomic_store_explicit(&peak, now, memory_order_relaxed);
    atomic_store_explicit(&change_count, change_count + 1, memory_order_relaxed);
}

// Settling takes time for each hole, so it waits for a like number of changes. With little
// stranded, it waits until much has been freed.
static bool is_time_to_settle(void)
{
    size_t now = total;
    bool has_shrunk = peak > now + now / 8 + KEPT_FREE;
    bool holes_may_have_changed = stranded > MIB && change_count > hole_count / 2;
    return has_shrunk || holes_may_have_changed;
}

void records_settle(void)
{
    if (!is_time_to_settle())
        return;
    peak = total;
    change_count = 0;
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    hole_count = heap.ordblks + heap.smblks;
    // A hole now keeps no more than the page at each of its ends.
    uint64_t ends = 2 * (uint64_t)hole_count * (uint64_t)getpagesize();
    size_t now = ends < heap.fordblks ? (size_t)ends : heap.fordblks;
    if (now <= stranded)
        refund_memory(stranded - now);
    else if (!charge_memory(now - stranded))
        end_for_lack_of_memory();
    stranded = now;
}

// How much malloc adds to a size is known only afterwards, so the most that it could add is charged
// first: its header and padding, and for a block that may get a mapping, a page of any size.
static size_t most_cost_for(size_t size)
{
    return size + 64 + (size < 64 * (size_t)KIB ? 0 : 64 * (size_t)KIB);
}

// Faulting in small pages costs several times as much as all else that is done to a long message.
// The advice covers the record's whole mapping, since realloc cannot grow one that has been split.
static void advise_huge_pages(void *record)
{
    size_t offset = (uintptr_t)record % (size_t)getpagesize();
    madvise((char *)record - offset, offset + malloc_usable_size(record), MADV_HUGEPAGE);
}

static void *allocate_counted(void *old, uint64_t wanted, bool is_zeroed)
{
    if (wanted > PTRDIFF_MAX)
        return NULL;
    size_t size = wanted ? (size_t)wanted : 1;
    size_t old_cost = cost_of(old);
    size_t charged = most_cost_for(size) > old_cost ? most_cost_for(size) - old_cost : 0;
    if (!charge_memory(charged))
        return NULL;
    // calloc leaves the pages of a large block untouched, but is slow for a small one.
    bool uses_calloc = is_zeroed && size >= KIB;
    void *record = uses_calloc ? calloc(1, size) : realloc(old, size);
    if (record && is_zeroed && !uses_calloc)
        memset(record, 0, size);
    if (record && size >= MAPPING_THRESHOLD)
        advise_huge_pages(record);
    size_t cost = record ? cost_of(record) : old_cost;
    assert(cost <= old_cost + charged);
    refund_memory(old_cost + charged - cost);
    note_change(old_cost, cost);
    return record;
}

void *record_try(uint64_t size)
{
    return allocate_counted(NULL, size, true);
}

void *record_new(size_t size)
{
    return must_have(record_try(size));
}

void *record_resize(void *record, size_t size)
{
    return allocate_counted(record, size, false);
}

char *record_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(record_new(size), text, size);
}

void record_free(void *record)
{
    if (!record)
        return;
    size_t cost = cost_of(record);
    free(record);
    refund_memory(cost);
    note_change(cost, 0);
}

void *record_try_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    size_t larger = 2 * count + 8;
    void *moved = allocate_counted(items, (uint64_t)larger * item_size, false);
    if (moved)
        *capacity = larger;
    return moved;
}

void *record_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    return must_have(record_try_make_room(items, count, capacity, item_size));
}

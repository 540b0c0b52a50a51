// A large link spreads millions of small objects over hundreds of megabytes, and walks them many
// times. A sixth of its time would go into page faults and misses of the TLB. So the heap gets huge
// pages, and another core has the kernel clear them before they are needed.
#include "driver/heap.h"

#include "base/common.h"
#include "base/memory.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STEP = 4 * MIB,
    LEAST = 16 * MIB,
    MOST = 1024 * MIB
};

struct range {
    uintptr_t start, end;
};

// It goes in steps, since no thread can map memory during one.
static void *populate(void *argument)
{
    AUTO_FREE struct range *range = argument;
    for (uintptr_t next = range->start; next + STEP <= range->end; next += STEP)
        if (madvise((void *)next, STEP, MADV_POPULATE_WRITE) != 0)
            break;
    return NULL;
}

// A block that does not fit makes the heap grow by the pad. It never shrinks again.
static struct range grow_heap(int size)
{
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, LEAST);
    mallopt(M_TOP_PAD, size);
    uintptr_t start = (uintptr_t)align_up((uintptr_t)sbrk(0), (uint64_t)getpagesize());
    void *volatile block = malloc(mallinfo2().keepcost + STEP);
    free(block);
    mallopt(M_TOP_PAD, STEP);
    return (struct range){start, (uintptr_t)sbrk(0)};
}

void prepare_heap(size_t size)
{
    if (size < LEAST)
        return;
    struct range *range = allocate(1, sizeof *range);
    *range = grow_heap(size < MOST ? (int)size : MOST);
    if (range->end > range->start)
        madvise((void *)range->start, range->end - range->start, MADV_HUGEPAGE);
    pthread_t thread;
    if (pthread_create(&thread, NULL, populate, range) == 0)
        pthread_detach(thread);
    else
        free(range);
}

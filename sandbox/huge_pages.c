// A huge page is many times quicker to fault in than its 512 small ones, and quicker to use. But
// one byte makes all of it resident, which would swell a thinly used array as much. So memory has
// to earn them. It is divided into blocks the size of a huge page, and a helper thread looks at
// those now and then. A block in which most small pages hold data is turned into a huge page. An
// array is usually filled in order, so a run of such blocks also earns huge pages for the blocks
// after it, but for no more than the run is long.
//
// Every call here is only advice, and the guest runs just the same if the kernel refuses it.
#include "sandbox/huge_pages.h"

#include "base/clock.h"
#include "sandbox/native_thread.h"
#include "sandbox/processor.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define ADVICE_COLLAPSE 25 // MADV_COLLAPSE, of Linux 6.1

#define SMALL_PAGE_SIZE 4096U
#define BLOCK_SIZE ((size_t)2 * MIB)
#define BLOCK_COUNT ((uint32_t)(GUEST_MEMORY_END / BLOCK_SIZE))
#define PAGES_PER_BLOCK ((uint32_t)(BLOCK_SIZE / GUEST_PAGE_SIZE))
#define WHOLE_BLOCK UINT32_MAX

#define FEWEST_BLOCKS 4 // that are worth a thread
#define MOST_BLOCKS_AHEAD 32
#define SAMPLE_COUNT 32
#define SAMPLE_STRIDE 37 // in small pages; it is odd, so an array's own stride cannot fool it

// Pauses are in the process's processor time, so an idle guest costs nothing.
#define SHORTEST_PAUSE (NANOSECONDS_PER_SECOND / 1000)
#define LONGEST_PAUSE (NANOSECONDS_PER_SECOND / 16)
#define PAUSE_PER_FRUITLESS_LOOK 200 // times what the look took

enum block_state {
    UNPROVEN,
    ADVISED, // because of the blocks before it
    DENSE,   // and still to be collapsed
    SETTLED, // dense, and collapsed
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block {
    uint32_t watched; // a bit for each guest page
    enum block_state state;
} blocks[BLOCK_COUNT];

static uint32_t whole_block_count;
static bool has_helper;

static uint8_t *start_of(uint32_t block)
{
    return (uint8_t *)((uintptr_t)block * BLOCK_SIZE);
}

// Being resident is not enough: so is all of a huge page, and a page that was only ever read.
static bool is_dense(uint32_t block)
{
    static const uint8_t zeros[SMALL_PAGE_SIZE];
    uint8_t resident[BLOCK_SIZE / SMALL_PAGE_SIZE];
    if (mincore(start_of(block), BLOCK_SIZE, resident) != 0)
        return false;
    unsigned unused = 0;
    for (size_t sample = 0; sample < SAMPLE_COUNT && unused <= SAMPLE_COUNT / 4; sample++) {
        size_t page = sample * SAMPLE_STRIDE % sizeof resident;
        if (!(resident[page] & 1) ||
            memcmp(start_of(block) + page * SMALL_PAGE_SIZE, zeros, sizeof zeros) == 0)
            unused++;
    }
    return unused <= SAMPLE_COUNT / 4;
}

// Returns the block's state, and notes whether that is new.
static enum block_state look_at(uint32_t number, bool is_earned, bool *has_changed)
{
    struct block *block = &blocks[number];
    pthread_mutex_lock(&lock);
    enum block_state before = block->state;
    if (block->watched == WHOLE_BLOCK && before < DENSE) {
        if (is_dense(number))
            block->state = DENSE;
        else if (is_earned)
            block->state = ADVISED;
    }
    enum block_state after = block->state;
    if (before == UNPROVEN && after != UNPROVEN)
        madvise(start_of(number), BLOCK_SIZE, MADV_HUGEPAGE);
    pthread_mutex_unlock(&lock);
    *has_changed |= after != before;
    return after;
}

// Returns whether any block has changed.
static bool look_at_all(void)
{
    bool has_changed = false;
    uint32_t run = 0, earned_until = 0;
    for (uint32_t number = 0; number < BLOCK_COUNT; number++) {
        bool is_watched = __atomic_load_n(&blocks[number].watched, __ATOMIC_RELAXED) == WHOLE_BLOCK;
        if (!is_watched || look_at(number, number < earned_until, &has_changed) < DENSE) {
            run = 0;
            continue;
        }
        if (run < MOST_BLOCKS_AHEAD)
            run++;
        if (earned_until < number + 1 + run)
            earned_until = number + 1 + run;
    }
    return has_changed;
}

// Collapsing copies the block, and stalls the guest meanwhile, so the lock is not held for it.
static void collapse_dense_blocks(void)
{
    for (uint32_t number = 0; number < BLOCK_COUNT; number++) {
        pthread_mutex_lock(&lock);
        bool is_due = blocks[number].state == DENSE;
        if (is_due)
            blocks[number].state = SETTLED;
        pthread_mutex_unlock(&lock);
        if (is_due)
            madvise(start_of(number), BLOCK_SIZE, ADVICE_COLLAPSE);
    }
}

static bool pause_for(int64_t nanoseconds)
{
    struct timespec time = {(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                            (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
    int error = clock_nanosleep(CLOCK_PROCESS_CPUTIME_ID, 0, &time, NULL);
    return error == 0 || error == EINTR;
}

// Blocks are collapsed only once they have stopped changing, so that memory which is filled and
// soon freed is not copied for nothing.
static void *keep_watch(void *unused)
{
    bool has_dense_blocks = false;
    for (int64_t pause = SHORTEST_PAUSE; pause_for(pause);) {
        int64_t start = clock_now(CLOCK_THREAD_CPUTIME_ID);
        if (look_at_all()) {
            has_dense_blocks = true;
            pause = SHORTEST_PAUSE;
            continue;
        }
        int64_t cost = clock_now(CLOCK_THREAD_CPUTIME_ID) - start;
        pause = 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
        if (pause < PAUSE_PER_FRUITLESS_LOOK * cost)
            pause = PAUSE_PER_FRUITLESS_LOOK * cost;
        if (has_dense_blocks && pause >= LONGEST_PAUSE) {
            collapse_dense_blocks();
            has_dense_blocks = false;
        }
    }
    return unused;
}

// The lock is held.
static void mark(uint32_t first_page, uint32_t count, bool is_watched)
{
    for (uint32_t page = first_page, end = first_page + count; page < end;) {
        struct block *block = &blocks[page / PAGES_PER_BLOCK];
        uint32_t bits = 0;
        do
            bits |= 1U << page++ % PAGES_PER_BLOCK;
        while (page < end && page % PAGES_PER_BLOCK != 0);
        if (block->watched == WHOLE_BLOCK)
            whole_block_count--;
        *block =
            (struct block){.watched = is_watched ? block->watched | bits : block->watched & ~bits};
        if (block->watched == WHOLE_BLOCK)
            whole_block_count++;
    }
}

void huge_pages_watch(uint32_t first_page, uint32_t count)
{
    pthread_mutex_lock(&lock);
    mark(first_page, count, true);
    if (!has_helper && whole_block_count >= FEWEST_BLOCKS && getpagesize() == SMALL_PAGE_SIZE)
        has_helper = thread_start_helper(keep_watch, NULL);
    pthread_mutex_unlock(&lock);
}

void huge_pages_forget(uint32_t first_page, uint32_t count)
{
    pthread_mutex_lock(&lock);
    mark(first_page, count, false);
    pthread_mutex_unlock(&lock);
}

void huge_pages_grant(uint32_t first_page, uint32_t count)
{
    uint32_t first = (first_page + PAGES_PER_BLOCK - 1) / PAGES_PER_BLOCK;
    uint32_t end = (first_page + count) / PAGES_PER_BLOCK;
    if (first < end)
        madvise(start_of(first), (size_t)(end - first) * BLOCK_SIZE, MADV_HUGEPAGE);
}

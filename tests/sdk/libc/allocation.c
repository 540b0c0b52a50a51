// The runner gives these cases 256 MiB.
#include "check.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    MIB = 1 << 20
};

// A block starts with its size, and has a mark at intervals and in its last byte.
static void visit_marks(char *block, size_t size, int writes)
{
    for (size_t at = sizeof size; at < size;
         at = at + 509 < size || at == size - 1 ? at + 509 : size - 1) {
        if (writes)
            block[at] = (char)(size + at);
        CHECK(block[at] == (char)(size + at));
    }
}

static size_t random_size(uint32_t *seed)
{
    unsigned bits = next_random(seed) % 64 ? next_random(seed) % 12 : next_random(seed) % 21;
    return sizeof(size_t) + next_random(seed) % (1U << bits);
}

static _Atomic(size_t *) shared_blocks[500];

static void *churn(void *argument)
{
    uint32_t seed = (uintptr_t)argument;
    for (int round = 0; round < 50000; round++) {
        size_t size = random_size(&seed), index = next_random(&seed) % 500;
        size_t *block = atomic_exchange(&shared_blocks[index], NULL);
        if (block)
            visit_marks((char *)block, *block, 0);
        if (block && round % 3 == 0) {
            size_t old_size = *block, *resized = realloc(block, size);
            CHECK(resized && *resized == old_size);
            block = resized;
            if (size >= old_size)
                visit_marks((char *)block, old_size, 0);
        } else {
            free(block);
            block = malloc(size);
        }
        CHECK(block && (uintptr_t)block % 16 == 0 && malloc_usable_size(block) >= size);
        *block = size;
        visit_marks((char *)block, size, 1);
        free(atomic_exchange(&shared_blocks[index], block));
    }
    return NULL;
}

CASE(blocks_stay_whole_as_threads_trade_them)
{
    pthread_t threads[4];
    for (uintptr_t i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, churn, (void *)i) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

CASE(calloc_clears_reused_memory)
{
    for (size_t size = 1; size < 8 * MIB; size *= 3) {
        for (int round = 0; round < 3; round++) {
            char *block = calloc(size, 1);
            CHECK(block && !block[0] && memcmp(block, block + 1, size - 1) == 0);
            memset(block, 1, size);
            free(block);
        }
    }
}

CASE(any_alignment_is_kept)
{
    for (size_t alignment = sizeof(void *); alignment <= MIB; alignment *= 2) {
        for (size_t size = 0; size < MIB; size = size * 7 + 1) {
            void *first, *second;
            CHECK(!posix_memalign(&first, alignment, size) &&
                  !posix_memalign(&second, alignment, size));
            CHECK(((uintptr_t)first | (uintptr_t)second) % alignment == 0 && first != second);
            free(first);
            free(second);
        }
    }
}

// Returns how many bytes there were room for.
static size_t exhaust_and_release(size_t size)
{
    void **list = NULL, **block;
    size_t total = 0;
    for (; (block = malloc(size)); total += size) {
        *block = list;
        list = block;
    }
    CHECK(errno == ENOMEM);
    for (; list; list = block) {
        block = *list;
        free(list);
    }
    return total;
}

CASE(freed_memory_serves_other_sizes)
{
    CHECK(exhaust_and_release(40000) > 150 * MIB);
    CHECK(exhaust_and_release(50 * MIB) >= 150 * MIB);
    CHECK(exhaust_and_release(MIB) > 150 * MIB);
}

CASE(impossible_sizes_fail)
{
    char *block = malloc(MIB);
    CHECK(!malloc(SIZE_MAX) && !calloc(0x10000, 0x10000) && !aligned_alloc(64, SIZE_MAX - 8));
    CHECK(!realloc(block, SIZE_MAX) && !realloc(block, 1000 * MIB) && errno == ENOMEM);
    free(block);
}

static void *fill_cache(void *unused)
{
    for (size_t size = 16; size <= 128 << 10; size *= 2)
        free(malloc(size));
    return unused;
}

CASE(a_thread_gives_back_its_cache)
{
    for (int i = 0; i < 1500; i++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, fill_cache, NULL) && !pthread_join(thread, NULL));
    }
    CHECK(exhaust_and_release(MIB) > 150 * MIB);
}

// A bitmap has a bit for each used page, and a binary tree sums it up. Node 1 is the root, the
// children of node N are 2N and 2N + 1, and each leaf stands for one word of the bitmap. A node
// knows the longest free run in its pages, and the runs at its two ends, which may join others.
#include "sandbox/holes.h"

#include <assert.h>

#define WORD_BITS 64U
#define LEAF_COUNT (HOLES_PAGE_COUNT / WORD_BITS)

struct runs {
    uint32_t at_start, at_end, longest;
};

static uint64_t used[LEAF_COUNT];

// A node with no used page has an entry of zeros, so the tree needs no setting up.
static struct {
    bool has_used_page;
    struct runs runs;
} nodes[2 * LEAF_COUNT];

// `width` is the number of pages under the node.
static struct runs runs_of(uint32_t node, uint32_t width)
{
    return nodes[node].has_used_page ? nodes[node].runs : (struct runs){width, width, width};
}

static uint32_t larger(uint32_t one, uint32_t other)
{
    return one > other ? one : other;
}

static void sum_up_word(uint32_t leaf)
{
    uint64_t word = used[leaf];
    nodes[LEAF_COUNT + leaf].has_used_page = word != 0;
    if (word == 0)
        return;
    struct runs runs = {(uint32_t)__builtin_ctzll(word), (uint32_t)__builtin_clzll(word), 0};
    for (uint64_t vacant = ~word; vacant; vacant &= vacant >> 1) // shortens each run by one
        runs.longest++;
    nodes[LEAF_COUNT + leaf].runs = runs;
}

static void sum_up_children(uint32_t node, uint32_t half)
{
    struct runs low = runs_of(2 * node, half), high = runs_of(2 * node + 1, half);
    nodes[node].has_used_page = low.longest < half || high.longest < half;
    nodes[node].runs = (struct runs){
        .at_start = low.at_start == half ? half + high.at_start : low.at_start,
        .at_end = high.at_end == half ? half + low.at_end : high.at_end,
        .longest = larger(larger(low.longest, high.longest), low.at_end + high.at_start),
    };
}

void holes_mark(uint32_t first, uint32_t count, bool is_used)
{
    assert(count > 0 && first + count <= HOLES_PAGE_COUNT);
    uint32_t last = first + count - 1, low = first / WORD_BITS, high = last / WORD_BITS;
    for (uint32_t leaf = low; leaf <= high; leaf++) {
        uint64_t mask = UINT64_MAX;
        if (leaf == low)
            mask &= UINT64_MAX << first % WORD_BITS;
        if (leaf == high)
            mask &= UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS);
        used[leaf] = is_used ? used[leaf] | mask : used[leaf] & ~mask;
        sum_up_word(leaf);
    }
    low += LEAF_COUNT;
    high += LEAF_COUNT;
    for (uint32_t half = WORD_BITS; low > 1; half *= 2) {
        low /= 2;
        high /= 2;
        for (uint32_t node = low; node <= high; node++)
            sum_up_children(node, half);
    }
}

bool holes_find(uint32_t count, uint32_t *first)
{
    if (runs_of(1, HOLES_PAGE_COUNT).longest < count)
        return false;
    uint32_t node = 1, start = 0;
    for (uint32_t half = HOLES_PAGE_COUNT / 2; node < LEAF_COUNT; half /= 2) {
        struct runs low = runs_of(2 * node, half), high = runs_of(2 * node + 1, half);
        if (low.longest >= count) {
            node = 2 * node;
        } else if (low.at_end + high.at_start >= count) {
            *first = start + half - low.at_end;
            return true;
        } else {
            node = 2 * node + 1;
            start += half;
        }
    }
    uint64_t starts = ~used[node - LEAF_COUNT]; // of runs that are long enough
    for (uint32_t length = 1; length < count; length++)
        starts &= starts >> 1;
    *first = start + (uint32_t)__builtin_ctzll(starts);
    return true;
}

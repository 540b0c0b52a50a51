// The order of blocks and the loops in it, on random graphs.
#include "translator/loops.h"

#include "pexe/body.h"
#include "pexe/query.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Each block has two edges, and they mostly lead a short way forwards.
static struct pexe_body random_body(unsigned *seed)
{
    uint32_t count = 2 + (uint32_t)rand_r(seed) % 30;
    struct pexe_body body = {0};
    for (uint32_t block = 0; block < count; block++) {
        for (int i = 0; i < 2; i++) {
            uint32_t step = (uint32_t)rand_r(seed) % (rand_r(seed) % 4 ? 3 : count);
            ARRAY_PUSH(body.edges, (struct pexe_edge){1 + (block + step) % (count - 1), 0});
        }
        pexe_append_instruction(
            &body, (struct pexe_instruction){.opcode = PEXE_BRANCH, .first_edge = 2 * block});
    }
    return body;
}

static void check_pair(const struct loops *loops, uint32_t first, uint32_t second)
{
    if (pexe_dominates(&loops->flow, first, second))
        assert_true(loops->blocks[first].position <= loops->blocks[second].position);
    if (loops_contains(loops, first, second))
        assert_true(loops->blocks[second].loop_end <= loops->blocks[first].loop_end);
}

static void check_block(const struct loops *loops, uint32_t block)
{
    uint32_t depth = 0, innermost = NO_LOOP;
    for (uint32_t position = 0; position < loops->reachable_count; position++) {
        check_pair(loops, loops->order[position], block);
        if (loops_contains(loops, loops->order[position], block)) {
            depth++;
            innermost = loops->order[position];
        }
    }
    assert_int_equal(loops->blocks[block].depth, depth);
    assert_int_equal(loops->blocks[block].loop, innermost);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t next = pexe_edge_block(loops->body, pexe_terminator(loops->body, block), i);
        if (loops->blocks[next].position <= loops->blocks[block].position)
            assert_true(loops_contains(loops, next, block));
    }
}

static void loops_nest_and_hold_every_edge_backwards(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct pexe_body body = random_body(&seed);
        struct loops loops = loops_find(&body);
        for (uint32_t position = 0; position < loops.reachable_count; position++) {
            assert_int_equal(loops.blocks[loops.order[position]].position, position);
            check_block(&loops, loops.order[position]);
        }
        loops_free(&loops);
        pexe_free_body(&body);
    }
}

// Block 1 leaves its loop for block 2, which the file has before the rest of that loop.
static void what_follows_a_loop_is_not_in_it(void **state)
{
    (void)state;
    static const uint32_t edges[][2] = {{1, 1}, {2, 4}, {2, 3}, {3, 3}, {1, 1}};
    struct pexe_body body = {0};
    for (uint32_t block = 0; block < COUNT_OF(edges); block++) {
        for (int i = 0; i < 2; i++)
            ARRAY_PUSH(body.edges, (struct pexe_edge){edges[block][i], 0});
        pexe_append_instruction(
            &body, (struct pexe_instruction){.opcode = PEXE_BRANCH, .first_edge = 2 * block});
    }
    struct loops loops = loops_find(&body);
    assert_memory_equal(loops.order, ((uint32_t[]){0, 1, 4, 2, 3}), 5 * sizeof(uint32_t));
    assert_int_equal(loops.greatest_depth, 1);
    loops_free(&loops);
    pexe_free_body(&body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_nest_and_hold_every_edge_backwards),
        cmocka_unit_test(what_follows_a_loop_is_not_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

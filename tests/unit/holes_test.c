// The search for free pages, against a plain scan.
#include "sandbox/holes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool is_used[HOLES_PAGE_COUNT];

static bool scan(uint32_t count, uint32_t *first)
{
    for (uint32_t page = 0, run = 0; page < HOLES_PAGE_COUNT; page++) {
        run = is_used[page] ? 0 : run + 1;
        if (run == count) {
            *first = page + 1 - count;
            return true;
        }
    }
    return false;
}

// Each power of two is as likely as the next.
static uint32_t random_count(void)
{
    return 1 + (uint32_t)random() % (1U << random() % 17);
}

static void finds_the_first_fit(void **state)
{
    (void)state;
    srandom(1);
    for (int round = 0; round < 3000; round++) {
        uint32_t count = random_count(), expected = 0, found = 0;
        assert_int_equal(holes_find(count, &found), scan(count, &expected));
        assert_int_equal(found, expected);

        count = random_count();
        uint32_t first = (uint32_t)random() % (HOLES_PAGE_COUNT - count + 1);
        bool uses = count > 200 ? random() % 8 != 0 : random() % 2 != 0;
        holes_mark(first, count, uses);
        memset(is_used + first, uses, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_first_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

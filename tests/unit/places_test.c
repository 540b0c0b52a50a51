// Tables of places give back what was put in them.
#include "image/places.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    ROW_COUNT = 2000
};

// Mostly small, and now and then of any size.
static uint32_t random_step(void)
{
    return (uint32_t)random() >> (random() % 4 == 0 ? 12 : 27);
}

static void random_rows_are_found_again(void **state)
{
    (void)state;
    static struct place_row rows[ROW_COUNT + 1];
    static uint8_t bytes[ROW_COUNT * LONGEST_PLACE_ROW];
    struct bytes table = {bytes, 0};
    srandom(1);
    for (size_t i = 1; i <= ROW_COUNT; i++) {
        rows[i].offset = rows[i - 1].offset + 1 + random_step();
        rows[i].place = rows[i - 1].place + random_step() - random_step();
        table.size += places_encode(rows[i - 1], rows[i], bytes + table.size);
    }
    for (size_t i = 1; i <= ROW_COUNT; i++) {
        uint32_t places[DEBUG_PLACES_IN_A_FRAME];
        places_find(table, rows[i].offset - 1, places);
        assert_int_equal(places[0], rows[i - 1].place);
        places_find(table, rows[i].offset, places);
        assert_int_equal(places[0], rows[i].place);
        assert_int_equal(places[1], 0);
    }
}

static void deep_inlining_keeps_the_outermost_and_the_innermost(void **state)
{
    (void)state;
    uint8_t bytes[6 * LONGEST_PLACE_ROW];
    struct bytes table = {bytes, 0};
    struct place_row before = {0};
    for (uint32_t place = 1; place <= 6; place++) {
        struct place_row row = {64, place * 100};
        table.size += places_encode(before, row, bytes + table.size);
        before = row;
    }
    uint32_t places[DEBUG_PLACES_IN_A_FRAME];
    places_find(table, 70, places);
    assert_memory_equal(places, ((uint32_t[]){100, 200, 300, 600}), sizeof places);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rows_are_found_again),
        cmocka_unit_test(deep_inlining_keeps_the_outermost_and_the_innermost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

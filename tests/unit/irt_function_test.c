// IRT_FUNCTION passes each type of parameter and of result, in any position.
#include "sandbox/irt_function.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static int calls;

static IRT_FUNCTION(void, count_call)
{
    calls++;
}

static IRT_FUNCTION(bool, negate, bool truth)
{
    return !truth;
}

static IRT_FUNCTION(int64_t, widen, int32_t negative, uint32_t large, int64_t wide)
{
    return wide + negative + large;
}

static IRT_FUNCTION(double, multiply, float single, double twice)
{
    return single * twice;
}

static IRT_FUNCTION(uint64_t, join_digits, uint64_t a, int b, int c, int d, int e, int f, int g,
                    int h, int i, int j)
{
    const int rest[] = {b, c, d, e, f, g, h, i, j};
    for (size_t index = 0; index < 9; index++)
        a = 10 * a + (uint64_t)rest[index];
    return a;
}

#define CALL(function, ...) function((union guest_slot[IRT_ARGUMENT_LIMIT]){__VA_ARGS__})

static void runs_a_void_body_once(void **state)
{
    (void)state;
    assert_int_equal(CALL(count_call, slot_i32(7)).i64, 0);
    assert_int_equal(calls, 1);
}

static void passes_each_type(void **state)
{
    (void)state;
    assert_int_equal(CALL(negate, slot_i32(256)).i32, 0);
    assert_int_equal(CALL(negate, slot_i64(UINT64_C(1) << 32)).i32, 1);
    assert_int_equal(
        CALL(widen, slot_signed_i32(-2), slot_i32(UINT32_MAX), slot_signed_i64(-1)).i64,
        UINT32_MAX - 3);
    assert_true(CALL(multiply, slot_f32(1.5F), slot_f64(-3)).f64 == -4.5);
}

static void passes_ten_parameters_in_order(void **state)
{
    (void)state;
    union guest_slot slots[IRT_ARGUMENT_LIMIT];
    for (uint32_t index = 0; index < IRT_ARGUMENT_LIMIT; index++)
        slots[index] = slot_i32(9 - index);
    assert_int_equal(join_digits(slots).i64, 9876543210);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_a_void_body_once),
        cmocka_unit_test(passes_each_type),
        cmocka_unit_test(passes_ten_parameters_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

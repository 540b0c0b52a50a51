#include "sandbox/waits.h"

#include "base/common.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static _Atomic uint32_t turn, idle_count;

struct guest {
    pthread_t thread;
    void (*body)(struct guest *);
    uint32_t number;
    clockid_t clock;
    int64_t deadline;
};

static void *run_guest(void *argument)
{
    struct guest *guest = argument;
    waits_set_guest_thread(true);
    guest->body(guest);
    waits_set_guest_thread(false);
    waits_count_stopped();
    return NULL;
}

static void count_idleness(void)
{
    idle_count++;
    wake_waiters(&idle_count, 1);
}

static void start_two(struct guest guests[2])
{
    turn = idle_count = 0;
    waits_observe_idle(count_idleness);
    waits_count_running();
    waits_count_running();
    for (size_t index = 0; index < 2; index++)
        assert_int_equal(pthread_create(&guests[index].thread, NULL, run_guest, &guests[index]), 0);
}

static void join_two(struct guest guests[2])
{
    pthread_join(guests[0].thread, NULL);
    pthread_join(guests[1].thread, NULL);
}

TEST(a_wait_ends_on_a_changed_word_or_its_deadline)
{
    _Atomic uint32_t word = 1;
    assert_int_equal(wait_on(&word, 0, CLOCK_MONOTONIC, NO_DEADLINE), EAGAIN);
    int64_t deadline = clock_now(CLOCK_REALTIME) + NANOSECONDS_PER_SECOND / 500;
    assert_int_equal(wait_on(&word, 1, CLOCK_REALTIME, deadline), ETIMEDOUT);
    assert_true(clock_now(CLOCK_REALTIME) >= deadline);
    assert_int_equal(wake_waiters(&word, 1), 0);
}

static void take_turns(struct guest *guest)
{
    for (uint32_t mine = guest->number; mine < 5000; mine += 2) {
        for (uint32_t seen; (seen = turn) != mine;)
            wait_on(&turn, seen, CLOCK_MONOTONIC, NO_DEADLINE);
        turn++;
        wake_waiters(&turn, 1);
    }
}

TEST(threads_that_take_turns_are_never_all_blocked)
{
    struct guest guests[] = {{.body = take_turns}, {.body = take_turns, .number = 1}};
    start_two(guests);
    join_two(guests);
    assert_int_equal(idle_count, 1); // when the last one ended
}

static void wait_once(struct guest *guest)
{
    wait_on(&turn, 0, guest->clock, guest->deadline);
}

TEST(the_earliest_deadline_is_found_on_either_clock)
{
    const int64_t hour = 3600 * NANOSECONDS_PER_SECOND;
    int64_t now = clock_now(CLOCK_MONOTONIC), earliest;
    struct guest guests[] = {
        {.body = wait_once, .clock = CLOCK_MONOTONIC, .deadline = now + 3 * hour},
        {.body = wait_once, .clock = CLOCK_REALTIME, .deadline = clock_now(CLOCK_REALTIME) + hour},
    };
    start_two(guests);
    wait_on(&idle_count, 0, CLOCK_MONOTONIC, NO_DEADLINE);
    assert_true(waits_all_blocked(&earliest));
    assert_in_range(earliest - now, hour / 2, 2 * hour);

    waits_count_running();
    assert_false(waits_all_blocked(&earliest));
    waits_count_stopped();

    assert_int_equal(wake_waiters(&turn, 1), 1);
    assert_int_equal(wake_waiters(&turn, UINT32_MAX), 1);
    join_two(guests);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_ends_on_a_changed_word_or_its_deadline),
        cmocka_unit_test(threads_that_take_turns_are_never_all_blocked),
        cmocka_unit_test(the_earliest_deadline_is_found_on_either_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

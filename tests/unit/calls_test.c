// Calls both ways, with tests/host/guests/plugin.c.
#include "tests/unit/embedding.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static pnacl_module *module;
static pnacl_instance *instance;
static atomic_int counter;
static void *last_marked;

static double host_mix(int small, int64_t large, float single, double precise)
{
    return (double)(large + small) + single + precise;
}

static const char *host_twice(const char *text)
{
    static char doubled[1 << 18];
    snprintf(doubled, sizeof doubled, "%s%s", text, text);
    return text[0] ? doubled : NULL;
}

static void host_reverse(const char *from, size_t size, char *to, size_t room)
{
    for (size_t index = 0; index < size && index < room; index++)
        to[index] = from[size - 1 - index];
}

static int host_descend(pnacl_instance *caller, int depth, const char *text)
{
    return BIND(caller, "descend", "i(is)", int, int, const char *)(depth, text);
}

static void host_count(atomic_int *count)
{
    ++*count;
}

static void host_mark(char *bytes, size_t size)
{
    last_marked = memset(bytes, '!', size);
}

static const pnacl_host_function host_functions[] = {
    {"host_mix", "d(ilfd)", (pnacl_code)host_mix, NULL},
    {"host_twice", "s(s)", (pnacl_code)host_twice, NULL},
    {"host_reverse", "v(rw)", (pnacl_code)host_reverse, NULL},
    {"host_descend", "i(his)", (pnacl_code)host_descend, NULL},
    {"host_count", "v(c)", (pnacl_code)host_count, &counter},
    {"host_mark", "v(u)", (pnacl_code)host_mark, NULL},
};

static int start(void **state)
{
    (void)state;
    counter = 0;
    instance = pnacl_instance_start(
        module,
        OPTIONS(.host_functions = host_functions, .host_function_count = COUNT_OF(host_functions),
                .memory = 64 << 20, .streams[1] = {PNACL_STREAM_BUFFER}),
        NULL);
    return !instance;
}

static int stop(void **state)
{
    (void)state;
    pnacl_instance_free(instance);
    return 0;
}

TEST(numbers_cross_both_ways)
{
    assert_int_equal(BIND(instance, "add", "i(ii)", int, int, int)(-5, 3), -2);
    assert_true(BIND(instance, "negate", "l(l)", int64_t, int64_t)(INT64_MAX) == -INT64_MAX);
    assert_true(BIND(instance, "third", "f(f)", float, float)(1.5F) == 0.5F);
    assert_true(BIND(instance, "mix", "d(ilfd)", double, int, int64_t, float,
                     double)(-1, INT64_C(1) << 40, 0.5F, 0.25) == 0x1p40 + 0.75);
}

TEST(strings_cross_both_ways)
{
    static char text[100000];
    memset(text, 'x', sizeof text - 1);
    char *(*twice)(const char *) = BIND(instance, "twice", "s(s)", char *, const char *);
    AUTO_FREE char *small = twice("ab"), *large = twice(text);
    assert_string_equal(small, "abab");
    assert_int_equal(strlen(must(large)), 2 * strlen(text));
    assert_null(twice(""));
    assert_null(BIND(instance, "same", "s(s)", char *, const char *)(NULL));
    assert_null(pnacl_instance_wait(instance, 0));
}

TEST(buffers_are_copied)
{
    static char from[300000], to[sizeof from + 1];
    void (*reverse)(const void *, size_t, void *, size_t) =
        BIND(instance, "reverse", "v(rw)", void, const void *, size_t, void *, size_t);
    for (size_t size = 1; size <= sizeof from; size *= 5) {
        from[0] = 'a';
        to[size] = '#';
        reverse(from, size, to, size);
        assert_memory_equal(to + size - 1, "a#", 2);
    }
    reverse(NULL, 0, to, 2);
    assert_memory_equal(to, "\0\0", 2);
    char text[] = "HAL";
    BIND(instance, "mark", "v(u)", void, char *, size_t)(text, 2);
    assert_string_equal(text, "!!L");
    assert_ptr_not_equal(last_marked, text);
}

TEST(shared_buffers_are_not_copied)
{
    char *shared = must(pnacl_shared_create(instance, 1 << 20, PATIENCE, &error));
    BIND(instance, "mark", "v(u)", void, char *, size_t)(shared + 10, 2);
    assert_ptr_equal(last_marked, shared + 10);
    assert_string_equal(shared + 10, "!!");
    uint32_t (*address_of)(void *) = BIND(instance, "address_of", "p(p)", uint32_t, void *);
    assert_int_equal(address_of(shared + 1), pnacl_shared_address(instance, shared) + 1);
    assert_true(pnacl_function_check(find(instance, "address_of", "p(p)"), NULL));
    pnacl_shared_free(instance, shared, PATIENCE);
    assert_int_equal(address_of(shared), 0);
    assert_false(pnacl_function_check(find(instance, "address_of", "p(p)"), &error));
    assert_contains(error.message, "outside");
}

TEST(shared_buffers_count_against_the_memory_limit)
{
    assert_null(pnacl_shared_create(instance, 63 << 20, PATIENCE, &error));
    assert_int_equal(error.kind, PNACL_ERROR_NO_ROOM);
    for (int round = 0; round < 10; round++)
        pnacl_shared_free(instance, must(pnacl_shared_create(instance, 16 << 20, PATIENCE, &error)),
                          PATIENCE);
}

static bool borrow(int megabytes, const char *text)
{
    return BIND(instance, "borrow", "i(is)", int, int, const char *)(megabytes, text);
}

// The two main stacks take 16 of the 64 MiB.
TEST(an_old_scratch_does_not_count_against_the_memory_limit)
{
    enum {
        SIZE = 30 << 20
    };
    AUTO_FREE char *bytes = must(calloc(SIZE + 1, 1));
    void (*increment)(char *, size_t) = BIND(instance, "increment", "v(u)", void, char *, size_t);
    for (int round = 1; round <= 2; round++) {
        increment(bytes, SIZE);
        assert_true(bytes[0] == round && bytes[SIZE - 1] == round);
        assert_true(borrow(40, round == 1 ? NULL : bytes + SIZE - 100000));
    }
    assert_false(borrow(30, bytes)); // one that is in use does count
    char *shared = must(pnacl_shared_create(instance, 40 << 20, PATIENCE, &error));
    BIND(instance, "mark", "v(u)", void, char *, size_t)(shared + MIB, 2);
    assert_ptr_equal(last_marked, shared + MIB);
}

TEST(rising_buffers_can_fill_the_memory_limit_without_hitting_it)
{
    AUTO_FREE char *bytes = must(calloc(45, MIB));
    for (size_t size = 9 * (size_t)MIB; size <= 45 * (size_t)MIB; size += 18 * (size_t)MIB) {
        BIND(instance, "increment", "v(u)", void, char *, size_t)(bytes, size);
        assert_int_equal(bytes[size - 1], 1);
        BIND(instance, "increment", "v(u)", void, char *, size_t)(bytes, size - 1);
        assert_int_equal(bytes[size - 2], 2);
    }
    assert_true(pnacl_instance_finish(instance, PATIENCE, NULL));
    assert_int_equal(outcome_of(instance)->limits_hit, 0);
}

TEST(a_large_buffer_reaches_the_host_in_pieces)
{
    enum {
        SIZE = (5 << 20) + 3
    };
    assert_int_equal(BIND(instance, "mark_own_buffer", "i(i)", int, int)(40 << 20), 40 << 20);
    AUTO_FREE uint8_t *from = must(malloc(SIZE)), *to = must(malloc(SIZE));
    for (size_t index = 0; index < SIZE; index++)
        from[index] = (uint8_t)(index % 251);
    // The guest's `reverse` passes its own memory for the output, and the scratch for the input.
    BIND(instance, "reverse", "v(rw)", void, void *, size_t, void *, size_t)(from, SIZE, to, SIZE);
    for (size_t index = 0; index < SIZE; index++)
        if (to[index] != from[SIZE - 1 - index])
            fail_msg("byte %zu is wrong", index);
}

static bool nap(pnacl_function *function, int milliseconds, double seconds, pnacl_error *failure)
{
    return pnacl_function_call(function, &(pnacl_value){.i32 = milliseconds}, 1, NULL, seconds,
                               failure);
}

static void *nap_for_long(void *function)
{
    return nap(function, 1500, PNACL_FOREVER, NULL) ? function : NULL;
}

TEST(queueing_does_not_kill_a_healthy_instance)
{
    pnacl_function *function = find(instance, "nap", "i(i)");
    void *shared = must(pnacl_shared_create(instance, 40 << 20, PATIENCE, &error)), *napped;
    pthread_t thread;
    pthread_create(&thread, NULL, nap_for_long, function);
    while (counter == 0)
        usleep(1000);
    pnacl_shared_free(instance, shared, 0.001);
    assert_false(nap(function, 0, 0.001, &error));
    assert_int_equal(error.kind, PNACL_ERROR_BUSY);
    // Its turn comes with too little of its time left for the guest to answer.
    assert_true(nap(function, 500, 1.7, &error) || error.kind == PNACL_ERROR_BUSY);
    pthread_join(thread, &napped);
    assert_non_null(napped);
    assert_true(borrow(40, NULL)); // so the shared buffer was unmapped in the end
}

TEST(a_negative_deadline_has_passed)
{
    pnacl_function *function = find(instance, "nap", "i(i)");
    static const double times[] = {-0.001, -2, -INFINITY, NAN};
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        assert_false(nap(function, 0, times[index], &error));
        assert_int_equal(error.kind, PNACL_ERROR_BUSY);
        assert_null(pnacl_instance_wait(instance, times[index]));
    }
    assert_int_equal(counter, 0);
    assert_true(nap(function, 0, PNACL_FOREVER, &error));
}

TEST(calls_nest)
{
    assert_int_equal(host_descend(instance, 100, "1"), 1 + 50 * strlen("evenodd"));
    pnacl_function *descend = find(instance, "descend", "i(is)");
    assert_true(pnacl_function_check(descend, NULL));
}

TEST(guest_threads_call_the_host)
{
    assert_int_equal(BIND(instance, "count_on_threads", "i(i)", int, int)(100),
                     3 * strlen("evenodd"));
    assert_int_equal(counter, 300);
}

static void *add_up(void *add)
{
    intptr_t total = 0;
    while (total < 500 && (total = ((int (*)(int, int))add)((int)total, 1)))
        continue;
    return (void *)total;
}

TEST(host_threads_take_turns)
{
    pthread_t threads[3];
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        pthread_create(&threads[index], NULL, add_up,
                       BIND(instance, "add", "i(ii)", int, int, int));
    for (size_t index = 0; index < COUNT_OF(threads); index++) {
        void *total;
        pthread_join(threads[index], &total);
        assert_int_equal(total, 500);
    }
}

TEST(signatures_are_checked)
{
    assert_null(pnacl_function_find(instance, "add", "i(il)", PATIENCE, &error));
    assert_int_equal(error.kind, PNACL_ERROR_NOT_FOUND);
    assert_string_equal(pnacl_function_signature(find(instance, "mix", NULL)), "d(ilfd)");
    assert_false(
        pnacl_function_call(find(instance, "add", "i(ii)"), NULL, 0, NULL, PATIENCE, &error));
    assert_int_equal(error.kind, PNACL_ERROR_USAGE);
    int (*try_import)(const char *, const char *) =
        BIND(instance, "try_import", "i(ss)", int, const char *, const char *);
    assert_int_equal(try_import("host_descend", "i(is)"), 0);
    assert_int_equal(try_import("host_mark", "v(r)"), EINVAL);
    assert_int_equal(try_import("system", "i(s)"), ENOENT);
}

TEST(finishing_flushes_the_output)
{
    BIND(instance, "greet", "v(s)", void, const char *)("you");
    assert_true(pnacl_instance_finish(instance, PATIENCE, NULL));
    assert_int_equal(outcome_of(instance)->ending, PNACL_EXITED);
    assert_string_equal(pnacl_instance_output(instance, 1, NULL), "hello, you");
}

static bool misbehave(const char *how, double seconds)
{
    pnacl_value argument = {.string = how}, result;
    return pnacl_function_call(find(instance, "misbehave", "s(s)"), &argument, 1, &result, seconds,
                               &error);
}

TEST(every_failure_is_an_error_and_the_next_instance_works)
{
    static const struct {
        const char *how, *message;
        pnacl_ending ending;
        unsigned limits_hit;
    } rows[] = {
        {"loop", "deadline", PNACL_LIMITED, PNACL_LIMIT_TIMEOUT},
        {"pester", "deadline", PNACL_LIMITED, PNACL_LIMIT_TIMEOUT},
        {"hog", "abort", PNACL_TRAPPED, PNACL_LIMIT_MEMORY},
        {"exit", "status 3", PNACL_EXITED, 0},
        {"absent", "does not provide", PNACL_REFUSED, 0},
        {"wild result", "memory access", PNACL_TRAPPED, 0},
        {"null string", "memory access", PNACL_TRAPPED, 0},
        {"long buffer", "memory access", PNACL_TRAPPED, 0},
    };
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        assert_false(
            misbehave(rows[index].how, rows[index].ending == PNACL_LIMITED ? 0.05 : PATIENCE));
        assert_int_equal(error.kind, PNACL_ERROR_ENDED);
        assert_contains(error.message, rows[index].message);
        assert_int_equal(outcome_of(instance)->ending, rows[index].ending);
        assert_int_equal(outcome_of(instance)->limits_hit, rows[index].limits_hit);
        assert_null(pnacl_function_find(instance, "add", NULL, PATIENCE, NULL));
        assert_int_equal(stop(NULL) + start(NULL), 0);
    }
    numbers_cross_both_ways(NULL);
}

static void *kill_once_called(void *unused)
{
    while (counter == 0)
        usleep(1000);
    pnacl_instance_kill(instance);
    return unused;
}

TEST(a_kill_ends_a_call_that_has_no_deadline)
{
    pthread_t thread;
    pthread_create(&thread, NULL, kill_once_called, NULL);
    assert_false(misbehave("pester", PNACL_FOREVER));
    assert_contains(error.message, "killed");
    pthread_join(thread, NULL);
}

#define WITH_INSTANCE(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_INSTANCE(numbers_cross_both_ways),
        WITH_INSTANCE(strings_cross_both_ways),
        WITH_INSTANCE(buffers_are_copied),
        WITH_INSTANCE(shared_buffers_are_not_copied),
        WITH_INSTANCE(shared_buffers_count_against_the_memory_limit),
        WITH_INSTANCE(an_old_scratch_does_not_count_against_the_memory_limit),
        WITH_INSTANCE(rising_buffers_can_fill_the_memory_limit_without_hitting_it),
        WITH_INSTANCE(a_large_buffer_reaches_the_host_in_pieces),
        WITH_INSTANCE(queueing_does_not_kill_a_healthy_instance),
        WITH_INSTANCE(a_negative_deadline_has_passed),
        WITH_INSTANCE(calls_nest),
        WITH_INSTANCE(guest_threads_call_the_host),
        WITH_INSTANCE(host_threads_take_turns),
        WITH_INSTANCE(signatures_are_checked),
        WITH_INSTANCE(finishing_flushes_the_output),
        WITH_INSTANCE(every_failure_is_an_error_and_the_next_instance_works),
        WITH_INSTANCE(a_kill_ends_a_call_that_has_no_deadline),
    };
    module = load_image(GUEST("plugin"), REAL_HELPERS);
    int failed = cmocka_run_group_tests_name("calls", tests, NULL, NULL);
    pnacl_module_free(module);
    return failed;
}

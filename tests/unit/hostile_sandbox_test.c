// The host against tests/host/fakes/pnacl-sandbox.c, which breaks the protocol in many ways.
#include "tests/unit/embedding.h"

#define SHORT_WAIT 0.1 // seconds, for a fake that will never answer

static pnacl_module *module;

static void fill(char *bytes, size_t size)
{
    memset(bytes, 'x', size);
}

static pnacl_instance *start(const char *part, double timeout, uint32_t seed)
{
    static const pnacl_host_function function = {"fill", "v(u)", (pnacl_code)fill, NULL};
    return must(pnacl_instance_start(module,
                                     OPTIONS(.arguments = WORDS(part), .timeout = timeout,
                                             .max_threads = seed, .host_functions = &function,
                                             .host_function_count = 1),
                                     &error));
}

static bool call(pnacl_instance *instance, double seconds)
{
    pnacl_function *function = pnacl_function_find(instance, "same", "s(s)", PATIENCE, &error);
    pnacl_value argument = {.string = "text"}, result = {.string = NULL};
    bool called = function && pnacl_function_call(function, &argument, 1, &result, seconds, &error);
    free((char *)result.string);
    return called;
}

TEST(the_fake_can_play_fair)
{
    pnacl_instance *instance = start("fair", 0, 0);
    assert_true(call(instance, PATIENCE));
    pnacl_instance_free(instance);
}

// A real guest that reached it could starve the other tests of process ids.
TEST(threads_have_a_limit_by_default)
{
    pnacl_instance *instance = start("most threads", 0, 0);
    assert_int_equal(outcome_of(instance)->peak_threads, 4096);
    pnacl_instance_free(instance);
}

TEST(a_breach_ends_the_instance)
{
    static const char *const rows[][2] = {
        {"short request", "broke its protocol"},
        {"long request", "broke its protocol"},
        {"unread requests", "broke its protocol"},
        {"unknown reply", "broke its protocol"},
        {"unknown function", "broke its protocol"},
        {"long buffer", "broke its protocol"},
        {"busy scratch", "broke its protocol"},
        {"high region", "broke its protocol"},
        {"wild string", "broke its protocol"},
        {"endless string", "broke its protocol"},
        {"late reply", "deadline"},
        {"huge scratch", "deadline"},
        {"silence", "time limit"},
        {"no status", "no outcome"},
        {"unknown status", "malformed status"},
        {"wild status", "unknown fault (????"},
        {"forbidden call", "forbidden system call"},
    };
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        const char *part = rows[index][0], *message = rows[index][1];
        pnacl_instance *instance = start(part, strcmp(part, "silence") == 0 ? SHORT_WAIT : 0, 0);
        assert_false(call(instance, strcmp(message, "deadline") == 0 ? SHORT_WAIT : PATIENCE));
        assert_contains(error.message, message);
        const pnacl_outcome *outcome = outcome_of(instance);
        assert_contains(outcome->message, message);
        for (const char *const *name = outcome->backtrace; *name; name++)
            assert_null(strchr(*name, '\033'));
        pnacl_instance_free(instance);
    }
}

TEST(an_endless_list_of_exports_is_cut_off)
{
    pnacl_instance *instance = start("endless label", 0, 0);
    assert_false(call(instance, PATIENCE));
    assert_int_equal(error.kind, PNACL_ERROR_NOT_FOUND);
    pnacl_instance_free(instance);
}

TEST(random_replies_are_rejected_in_the_end)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        pnacl_instance *instance = start("random replies", 0, seed);
        while (call(instance, PATIENCE))
            continue;
        assert_contains(outcome_of(instance)->message, "broke its protocol");
        pnacl_instance_free(instance);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fake_can_play_fair),
        cmocka_unit_test(threads_have_a_limit_by_default),
        cmocka_unit_test(a_breach_ends_the_instance),
        cmocka_unit_test(an_endless_list_of_exports_is_cut_off),
        cmocka_unit_test(random_replies_are_rejected_in_the_end),
    };
    module = load_image(GUEST("probe"), BUILD_FOLDER "/tests/host/fakes");
    int failed = cmocka_run_group_tests_name("hostile sandbox", tests, NULL, NULL);
    pnacl_module_free(module);
    return failed;
}

// Instances through the public interface: streams, endings, and what is left afterwards.
#include "tests/unit/embedding.h"

#include <dirent.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

static pnacl_module *probe, *plugin;
static int rounds = 100; // `make test-leaks` asks for more

static pnacl_instance *start(pnacl_module *module, const pnacl_instance_options *options)
{
    return must(pnacl_instance_start(module, options, &error));
}

TEST(buffers_carry_both_ways)
{
    static char text[1 << 20];
    memset(text, 'x', sizeof text - 1);
    pnacl_instance *instance =
        start(probe, OPTIONS(.arguments = WORDS("probe", "echo", "to stderr"),
                             .streams = {{PNACL_STREAM_BUFFER, .data = text, .size = strlen(text)},
                                         {PNACL_STREAM_BUFFER},
                                         {PNACL_STREAM_BUFFER, .size = strlen(text)}}));
    assert_int_equal(outcome_of(instance)->ending, PNACL_EXITED);
    size_t size;
    assert_string_equal(pnacl_instance_output(instance, 2, &size), text);
    assert_int_equal(size, strlen(text));
    assert_string_equal(pnacl_instance_output(instance, 1, NULL), "");
    assert_null(pnacl_instance_output(instance, 3, NULL));
    pnacl_instance_free(instance);
}

TEST(a_full_buffer_is_a_limit)
{
    for (const char *const *verb = WORDS("flood", "arguments"); *verb; verb++) {
        pnacl_instance *instance =
            start(probe, OPTIONS(.arguments = WORDS("ready", *verb),
                                 .streams[1] = {PNACL_STREAM_BUFFER, .size = 4}));
        assert_int_equal(outcome_of(instance)->ending, PNACL_LIMITED);
        assert_int_equal(outcome_of(instance)->limits_hit, PNACL_LIMIT_WRITE);
        assert_string_equal(pnacl_instance_output(instance, 1, NULL), "read");
        pnacl_instance_free(instance);
    }
}

static size_t give_letter(void *context, void *bytes, size_t size)
{
    const char **text = context;
    memcpy(bytes, *text, 1);
    return size > 0 && *(*text)++;
}

static size_t append_with_bar(void *context, void *bytes, size_t size)
{
    char *text = context;
    snprintf(text + strlen(text), 100, "%.*s|", (int)size, (char *)bytes);
    return size;
}

TEST(output_is_split_into_messages)
{
    const char *input = "one\n\nlast";
    char output[200] = "";
    pnacl_instance *instance = start(
        probe,
        OPTIONS(.arguments = WORDS("probe", "echo"),
                .streams = {
                    {PNACL_STREAM_CALLBACK, .callback = give_letter, .context = &input},
                    {PNACL_STREAM_MESSAGES, .callback = append_with_bar, .context = output}}));
    assert_int_equal(outcome_of(instance)->ending, PNACL_EXITED);
    assert_string_equal(output, "one||last|");
    pnacl_instance_free(instance);
}

TEST(messages_are_posted_as_lines)
{
    pnacl_instance *instance =
        start(probe, OPTIONS(.arguments = WORDS("probe", "echo"),
                             .streams = {{PNACL_STREAM_MESSAGES}, {PNACL_STREAM_BUFFER}}));
    assert_true(pnacl_instance_post(instance, "{\"a\": 1}", PATIENCE, NULL));
    assert_false(pnacl_instance_post(instance, "two\nlines", PATIENCE, NULL));
    assert_true(pnacl_instance_post(instance, NULL, PATIENCE, NULL));
    outcome_of(instance);
    assert_string_equal(pnacl_instance_output(instance, 1, NULL), "{\"a\": 1}\n");
    assert_false(pnacl_instance_post(instance, "late", PATIENCE, &error));
    assert_int_equal(error.kind, PNACL_ERROR_ENDED);
    pnacl_instance_free(instance);
}

TEST(a_deaf_guest_cannot_hold_up_a_post)
{
    pnacl_instance *instance = start(
        probe, OPTIONS(.arguments = WORDS("probe", "sleep"), .streams = {{PNACL_STREAM_MESSAGES}}));
    while (pnacl_instance_post(instance, "message", 0.01, &error))
        continue;
    assert_int_equal(error.kind, PNACL_ERROR_BUSY);
    pnacl_instance_free(instance);
}

static size_t take_nothing(void *context, void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return 0;
}

TEST(a_callback_can_close_its_stream)
{
    pnacl_instance *instance =
        start(probe, OPTIONS(.arguments = WORDS("probe", "flood"),
                             .streams[1] = {PNACL_STREAM_CALLBACK, .callback = take_nothing}));
    assert_int_equal(outcome_of(instance)->signal, SIGPIPE);
    pnacl_instance_free(instance);
}

static void *kill_instance(void *instance)
{
    pnacl_instance_kill(instance);
    return NULL;
}

TEST(the_descriptor_tells_of_a_kill_from_another_thread)
{
    pnacl_instance *instance = start(probe, OPTIONS(.arguments = WORDS("probe", "sleep")));
    struct pollfd event = {.fd = pnacl_instance_descriptor(instance, NULL), .events = POLLIN};
    assert_int_equal(poll(&event, 1, 0), 0);
    assert_null(pnacl_instance_wait(instance, 0.01));
    pthread_t thread;
    pthread_create(&thread, NULL, kill_instance, instance);
    assert_int_equal(poll(&event, 1, (int)PATIENCE * 1000), 1);
    assert_int_equal(pnacl_instance_wait(instance, 0)->ending, PNACL_KILLED);
    pthread_join(thread, NULL);
    pnacl_instance_free(instance);
}

TEST(an_application_may_ignore_sigchld)
{
    signal(SIGCHLD, SIG_IGN);
    pnacl_instance *instance = start(probe, OPTIONS(.arguments = WORDS("probe", "exit", "7")));
    assert_int_equal(outcome_of(instance)->exit_status, 7);
    pnacl_instance_free(instance);
    signal(SIGCHLD, SIG_DFL);
}

TEST(options_of_other_releases)
{
    struct {
        pnacl_instance_options known;
        size_t later;
    } options = {.known = {.size = offsetof(pnacl_instance_options, timeout), .timeout = -1}};
    pnacl_instance_free(start(probe, &options.known));
    options.known = (pnacl_instance_options){.size = sizeof options};
    pnacl_instance_free(start(probe, &options.known));
    options.later = 1;
    assert_null(pnacl_instance_start(probe, &options.known, &error));
    assert_contains(error.message, "later libpnacl");
    assert_null(pnacl_instance_start(probe, &(pnacl_instance_options){.timeout = 1}, &error));
    assert_int_equal(error.kind, PNACL_ERROR_USAGE);
}

static int count_entries(const char *path)
{
    DIR *folder = must(opendir(path));
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static int count_shared_mappings(void)
{
    FILE *maps = must(fopen("/proc/self/maps", "re"));
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "memfd:") != NULL;
    fclose(maps);
    return count;
}

// It ends by exit, by trap, by being freed or by failing to start, in turn.
static void use_one_instance(int round)
{
    const pnacl_folder folder = {round % 4 == 3 ? "/nonexistent" : "/", "/host", true};
    pnacl_instance *instance = pnacl_instance_start(
        plugin, OPTIONS(.folders = &folder, .folder_count = 1, .streams[1] = {PNACL_STREAM_BUFFER}),
        &error);
    assert_int_equal(instance == NULL, round % 4 == 3);
    if (!instance)
        return;
    must(pnacl_shared_create(instance, 100, PATIENCE, &error));
    assert_true(pnacl_instance_descriptor(instance, NULL) >= 0);
    BIND(instance, "greet", "v(s)", void, const char *)("you");
    assert_int_equal(BIND(instance, "add", "i(ii)", int, int, int)(round, 1), round + 1);
    if (round % 4 < 2) {
        BIND(instance, "misbehave", "s(s)", char *, const char *)(round % 4 ? "wild" : "exit");
        assert_int_equal(outcome_of(instance)->ending, round % 4 ? PNACL_TRAPPED : PNACL_EXITED);
    }
    pnacl_instance_free(instance);
}

TEST(instances_in_turn_leak_nothing)
{
    for (int round = 0; round < 40; round++) // the C library fills its caches
        use_one_instance(round);
    int descriptors = count_entries("/proc/self/fd"), mappings = count_shared_mappings();
    size_t allocated = mallinfo2().uordblks;
    for (int round = 0; round < rounds; round++)
        use_one_instance(round);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_int_equal(count_shared_mappings(), mappings);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    assert_in_range(mallinfo2().uordblks, 0, allocated + 16384);
}

enum {
    STARTERS = 4,
    INSTANCES_EACH = 50
};

static void *start_many(void *argument)
{
    pnacl_instance **instances = argument;
    for (int index = 0; index < INSTANCES_EACH; index++)
        instances[index] = pnacl_instance_start(plugin, NULL, NULL);
    return NULL;
}

// They outlive the threads that started them, and fit the usual limit on descriptors.
TEST(two_hundred_run_at_once)
{
    pnacl_instance *instances[STARTERS][INSTANCES_EACH];
    pthread_t threads[STARTERS];
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024}), 0);
    for (int starter = 0; starter < STARTERS; starter++)
        pthread_create(&threads[starter], NULL, start_many, instances[starter]);
    for (int starter = 0; starter < STARTERS; starter++)
        pthread_join(threads[starter], NULL);
    for (int number = 0; number < STARTERS * INSTANCES_EACH; number++) {
        pnacl_instance *instance = must(instances[number % STARTERS][number / STARTERS]);
        assert_int_equal(BIND(instance, "add", "i(ii)", int, int, int)(number, 1), number + 1);
    }
    for (int number = 0; number < STARTERS * INSTANCES_EACH; number++)
        pnacl_instance_free(instances[number % STARTERS][number / STARTERS]);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_carry_both_ways),
        cmocka_unit_test(a_full_buffer_is_a_limit),
        cmocka_unit_test(output_is_split_into_messages),
        cmocka_unit_test(messages_are_posted_as_lines),
        cmocka_unit_test(a_deaf_guest_cannot_hold_up_a_post),
        cmocka_unit_test(a_callback_can_close_its_stream),
        cmocka_unit_test(the_descriptor_tells_of_a_kill_from_another_thread),
        cmocka_unit_test(an_application_may_ignore_sigchld),
        cmocka_unit_test(options_of_other_releases),
        cmocka_unit_test(instances_in_turn_leak_nothing),
        cmocka_unit_test(two_hundred_run_at_once),
    };
    rounds = count > 1 ? atoi(words[1]) : rounds;
    probe = load_image(GUEST("probe"), REAL_HELPERS);
    plugin = load_image(GUEST("plugin"), REAL_HELPERS);
    int failed = cmocka_run_group_tests_name("instances", tests, NULL, NULL);
    pnacl_module_free(probe);
    pnacl_module_free(plugin);
    return failed;
}

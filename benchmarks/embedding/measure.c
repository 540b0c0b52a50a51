// Times instances against processes, and calls against pipes. Each figure is a median, and the two
// sides of a ratio are sampled in turn. `make benchmark-embedding` runs it in the folder of its
// guests.
#include "base/common.h"
#include "runtime/pnacl.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

#define START_SAMPLES 500
#define CALL_SAMPLES 100000
#define CALL_BURST 1000 // so that neither side falls asleep while the other is sampled

typedef void action(void);

static pnacl_error error = {.message = "a step failed"};
static pnacl_module *hello, *adder;
static pnacl_instance *instance;
static pnacl_function *add;
static int (*add_by_pointer)(int, int);
static int nowhere, to_echo[2], from_echo[2];

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "measure: %s\n", error.message);
    exit(1);
}

static double microseconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void run_program(char *const *words)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, nowhere, STDOUT_FILENO);
    pid_t child;
    int status;
    require(posix_spawn(&child, words[0], &actions, NULL, words, environ) == 0 &&
            waitpid(child, &status, 0) == child && status == 0);
    posix_spawn_file_actions_destroy(&actions);
}

static void run_native_hello(void)
{
    run_program((char *[]){"./hello", NULL});
}

static void run_cached_hello(void)
{
    run_program((char *[]){"../../bin/pnacl-run", "hello.pexe", NULL});
}

static void run_hello_instance(void)
{
    const pnacl_stream stream = {.kind = PNACL_STREAM_DESCRIPTOR, .descriptor = nowhere};
    pnacl_instance_options options = {.size = sizeof options, .streams[1] = stream};
    require((instance = pnacl_instance_start(hello, &options, &error)));
    const pnacl_outcome *outcome = pnacl_instance_wait(instance, PNACL_FOREVER);
    require(outcome->ending == PNACL_EXITED && outcome->bytes_written > 0);
    pnacl_instance_free(instance);
}

static void call(void)
{
    pnacl_value sum;
    require(
        pnacl_function_call(add, (pnacl_value[]){{.i32 = 2}, {.i32 = 3}}, 2, &sum, 10, &error) &&
        sum.i32 == 5);
}

static void call_by_pointer(void)
{
    require(add_by_pointer(2, 3) == 5);
}

static void start_adder(void)
{
    require((instance = pnacl_instance_start(adder, NULL, &error)) &&
            (add = pnacl_function_find(instance, "add", "i(ii)", 10, &error)));
}

static void run_adder_instance(void)
{
    start_adder();
    call();
    pnacl_instance_free(instance);
}

static void ping_pong(void)
{
    char byte = 0;
    require(write(to_echo[1], &byte, 1) == 1 && read(from_echo[0], &byte, 1) == 1);
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void compare(const char *name, action *ours, action *theirs, size_t count, size_t burst)
{
    static double samples[2][CALL_SAMPLES];
    for (size_t done = 0; done < count; done += burst) {
        for (int side = 0; side < 2; side++) {
            for (size_t index = done; index < done + burst; index++) {
                double start = microseconds(CLOCK_MONOTONIC);
                (side ? theirs : ours)();
                samples[side][index] = microseconds(CLOCK_MONOTONIC) - start;
            }
        }
    }
    qsort(samples[0], count, sizeof(double), compare_times);
    qsort(samples[1], count, sizeof(double), compare_times);
    double first = samples[0][count / 2], second = samples[1][count / 2];
    printf("| %s | %.2f | %.2f | %.2f |\n", name, first, second, first / second);
}

static void compare_calls(const char *direct_name, const char *pointer_name)
{
    require(pipe2(to_echo, O_CLOEXEC) == 0 && pipe2(from_echo, O_CLOEXEC) == 0);
    pid_t echo = fork();
    if (echo == 0) {
        close(to_echo[1]);
        for (char byte; read(to_echo[0], &byte, 1) == 1 && write(from_echo[1], &byte, 1) == 1;)
            continue;
        _exit(0);
    }
    start_adder();
    add_by_pointer = (int (*)(int, int))pnacl_function_pointer(add, 10, &error);
    compare(direct_name, call, ping_pong, CALL_SAMPLES, CALL_BURST);
    compare(pointer_name, call_by_pointer, ping_pong, CALL_SAMPLES, CALL_BURST);
    pnacl_instance_free(instance);
    close(to_echo[1]);
    waitpid(echo, NULL, 0);
}

// In the host and in the sandbox, from the start of an instance to its end.
static double cpu_time_of_instance(unsigned idle_seconds)
{
    double start = microseconds(CLOCK_PROCESS_CPUTIME_ID);
    start_adder();
    call();
    sleep(idle_seconds);
    pnacl_instance_kill(instance);
    double sandbox = pnacl_instance_wait(instance, PNACL_FOREVER)->cpu_seconds * 1e6;
    pnacl_instance_free(instance);
    return sandbox + microseconds(CLOCK_PROCESS_CPUTIME_ID) - start;
}

int main(void)
{
    nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    require((hello = pnacl_module_load_file("hello.pexe", NULL, &error)) &&
            (adder = pnacl_module_load_file("adder.pexe", NULL, &error)));
    puts("| Median | Ours, µs | Against, µs | Ratio |\n|---|---|---|---|");
    compare("pnacl-run with a cached hello, against a native one", run_cached_hello,
            run_native_hello, START_SAMPLES, 1);
    compare("An instance of hello from start to end, against a native one", run_hello_instance,
            run_native_hello, START_SAMPLES, 1);
    compare("An instance started, called and freed, against a native hello", run_adder_instance,
            run_native_hello, START_SAMPLES, 1);
    compare_calls("A call, against a pipe ping-pong", "The same by function pointer");
    double brief = cpu_time_of_instance(0), idle = cpu_time_of_instance(3);
    printf("| CPU time of an instance that idles for 3 s, against none | %.2f | %.2f | %.2f |\n",
           idle, brief, idle / brief);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0);
    compare_calls("A call on one core, against a pipe ping-pong", "The same by function pointer");
    return 0;
}

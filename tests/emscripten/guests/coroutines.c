#include "check.h"

#include <errno.h>
#include <pnacl_coroutine.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

static volatile int three = 3; // which the optimiser cannot know

static int give(int number)
{
    return (int)(intptr_t)pnacl_coroutine_yield((void *)(intptr_t)number);
}

static int next(pnacl_coroutine *coroutine, int sent)
{
    void *value = (void *)(intptr_t)sent;
    CHECK(pnacl_coroutine_resume(coroutine, &value));
    return (int)(intptr_t)value;
}

static pnacl_coroutine *start(int (*body)(void *))
{
    return pnacl_coroutine_create(body, NULL, 0);
}

// Runs two at once, so that any memory that they share by mistake is overwritten.
static int finish_two(int (*body)(void *))
{
    pnacl_coroutine *first = start(body), *second = start(body);
    while (pnacl_coroutine_resume(first, NULL) | pnacl_coroutine_resume(second, NULL))
        continue;
    int result = pnacl_coroutine_result(first);
    CHECK(pnacl_coroutine_result(second) == result);
    pnacl_coroutine_destroy(first);
    pnacl_coroutine_destroy(second);
    return result;
}

static int add_up(void *first)
{
    int total = *(int *)first;
    for (int sent; (sent = give(total));)
        total += sent;
    return -total;
}

static void values(void)
{
    pnacl_coroutine *adder = pnacl_coroutine_create(add_up, &(int){100}, 0);
    CHECK(next(adder, 7) == 100 && next(adder, 1) == 101 && next(adder, 20) == 121);
    CHECK(!pnacl_coroutine_resume(adder, NULL) && pnacl_coroutine_result(adder) == -121);
    CHECK(!pnacl_coroutine_resume(adder, NULL) && !pnacl_coroutine_current());
    pnacl_coroutine_destroy(adder);
    pnacl_coroutine_destroy(NULL);
    CHECK(!pnacl_coroutine_create(add_up, NULL, SIZE_MAX) && errno == ENOMEM);
}

typedef int lanes __attribute__((vector_size(16)));
struct record {
    double real;
    long long wide;
    char text[20];
};

#define ECHO(name, type)                                                                           \
    __attribute__((noinline)) static type name(type value)                                         \
    {                                                                                              \
        give(0);                                                                                   \
        return value;                                                                              \
    }
ECHO(echo_char, signed char)
ECHO(echo_bool, bool)
ECHO(echo_wide, long long)
ECHO(echo_double, double)
ECHO(echo_lanes, lanes)
ECHO(echo_record, struct record)

static int sum_slowly(int count, ...)
{
    va_list numbers;
    va_start(numbers, count);
    int sum = 0;
    while (count--)
        sum += give(0) + va_arg(numbers, int);
    va_end(numbers);
    return sum;
}

static int pass_each_type(void *unused)
{
    (void)unused;
    int n = three;
    CHECK(echo_char((signed char)-n) == -3 && echo_bool(n));
    CHECK(echo_wide((long long)n << 40) + echo_wide(n) == (3LL << 40) + 3);
    CHECK(echo_double(n / 2.0) * echo_double(n) == 4.5);
    CHECK((echo_lanes((lanes){1, 2, n, 4}) + echo_lanes((lanes){n, n, n, n}))[2] == 6);
    struct record record = echo_record((struct record){n, -n, "by value"});
    CHECK(record.real == 3 && record.wide == -3 && strcmp(record.text, "by value") == 0);
    return sum_slowly(n, 1, 20, 300);
}

static void types(void)
{
    CHECK(finish_two(pass_each_type) == 321);
}

__attribute__((noinline)) static void pause_if_possible(void *pointer)
{
    if (pnacl_coroutine_current())
        pnacl_coroutine_yield(pointer);
}

static int lend_locals(void *unused)
{
    (void)unused;
    int number = 1;
    _Alignas(256) char aligned[3];
    pause_if_possible(&number);
    pause_if_possible(aligned);
    // The rounds together would overflow the stack, if the arrays were not freed.
    for (int round = 0; round < 200; round++) {
        int array[three * 1000];
        array[2999] = round;
        pause_if_possible(array);
        number += array[2999] == round;
    }
    return number;
}

static void locals(void)
{
    pnacl_coroutine *lender = start(lend_locals);
    *(int *)(intptr_t)next(lender, 0) += 1000;
    CHECK(next(lender, 0) % 256 == 0);
    CHECK(finish_two(lend_locals) == 201 && lend_locals(NULL) == 201);
    while (pnacl_coroutine_resume(lender, NULL))
        continue;
    CHECK(pnacl_coroutine_result(lender) == 1201);
}

static int descend(int depth) // NOLINT(misc-no-recursion)
{
    int before = give(depth);
    return depth ? descend(depth - 1) % 1000003 * 2 + before + give(-depth) : 0;
}

static int descend_far(void *unused)
{
    (void)unused;
    return descend(100000);
}

// This would take hours if a switch took time in proportion to the depth.
static void recursion(void)
{
    pnacl_coroutine *deep = pnacl_coroutine_create(descend_far, NULL, 16 << 20);
    int expected = 0;
    for (int depth = 100000; depth >= 0; depth--)
        CHECK(next(deep, 1) == depth);
    for (int depth = 1; depth <= 100000; depth++) {
        CHECK(next(deep, 0) == -depth);
        expected = expected % 1000003 * 2 + 1;
    }
    CHECK(!pnacl_coroutine_resume(deep, NULL) && pnacl_coroutine_result(deep) == expected);
}

// Counts from 0 if it is innermost, and otherwise doubles what the next one gives.
static int relay(void *depth)
{
    pnacl_coroutine *self = pnacl_coroutine_current();
    pnacl_coroutine *inner = depth ? pnacl_coroutine_create(relay, (char *)depth - 1, 0) : NULL;
    for (int i = 0; i < 10; i++) {
        give(inner ? 2 * next(inner, 0) : i);
        CHECK(pnacl_coroutine_current() == self);
    }
    return 0;
}

static void nesting(void)
{
    pnacl_coroutine *outer = pnacl_coroutine_create(relay, (void *)5, 0);
    for (int i = 0; i < 10; i++)
        CHECK(next(outer, 0) == 32 * i);
}

static int compare_slowly(const void *left, const void *right)
{
    give(0);
    return *(const int *)left - *(const int *)right;
}

static int negate(int number)
{
    return -number;
}

static int call_indirectly(void *unused)
{
    (void)unused;
    int numbers[100];
    for (int i = 0; i < 100; i++)
        numbers[i] = i * 37 % 100;
    qsort(numbers, 100, sizeof *numbers, compare_slowly);
    for (int i = 0; i < 100; i++)
        CHECK(numbers[i] == i);
    static int (*volatile const table[])(int) = {give, negate};
    void *(*volatile yield)(void *) = pnacl_coroutine_yield;
    return table[0](5) + table[1](6) + (yield(numbers) != NULL);
}

static void indirect_calls(void)
{
    CHECK(finish_two(call_indirectly) == -6);
}

static void *drive(void *shared)
{
    for (int i = 0; i < 20; i++)
        types();
    if (shared)
        next(shared, 1);
    return NULL;
}

static void threads(void)
{
    pnacl_coroutine *shared = pnacl_coroutine_create(add_up, &(int){0}, 0);
    next(shared, 0);
    for (int round = 0; round < 3; round++) {
        pthread_t workers[4];
        for (int i = 0; i < 4; i++)
            CHECK(pthread_create(&workers[i], NULL, drive, i ? NULL : shared) == 0);
        for (int i = 0; i < 4; i++)
            pthread_join(workers[i], NULL);
    }
    CHECK(next(shared, 10) == 13);
}

__attribute__((noinline)) static void yield_and_jump(jmp_buf target, int value)
{
    char large[10000];
    pnacl_coroutine_yield(large);
    longjmp(target, value);
}

static int jump_about(void *unused)
{
    (void)unused;
    jmp_buf target;
    int value = setjmp(target);
    if (value < 100)
        yield_and_jump(target, value + 1);
    return value;
}

static void jumps(void)
{
    CHECK(finish_two(jump_about) == 100);
}

// The rest must end the program.

static void yield_outside(void)
{
    give(0);
}

static int resume_current(void *unused)
{
    (void)unused;
    return pnacl_coroutine_resume(pnacl_coroutine_current(), NULL);
}

static void resume_itself(void)
{
    finish_two(resume_current);
}

static void *resume_argument(void *coroutine)
{
    pnacl_coroutine_resume(coroutine, NULL);
    return NULL;
}

static int hand_to_thread(void *unused)
{
    (void)unused;
    pthread_t thread;
    pthread_create(&thread, NULL, resume_argument, pnacl_coroutine_current());
    return pthread_join(thread, NULL);
}

static void resume_on_two_threads(void)
{
    finish_two(hand_to_thread);
}

static int destroy_current(void *unused)
{
    (void)unused;
    pnacl_coroutine_destroy(pnacl_coroutine_current());
    return 0;
}

static void destroy_itself(void)
{
    finish_two(destroy_current);
}

static void early_result(void)
{
    pnacl_coroutine_result(start(descend_far));
}

static void overflow(void)
{
    finish_two(descend_far);
}

static int call_by_wrong_type(void *unused)
{
    (void)unused;
    void (*volatile wrong)(int, double) = (void (*)(int, double))(void (*)(void))give;
    wrong(1, 2);
    return 0;
}

static void wrong_type(void)
{
    finish_two(call_by_wrong_type);
}

static jmp_buf outside;

static int jump_outside(void *unused)
{
    (void)unused;
    yield_and_jump(outside, 1);
    return 0;
}

static void jump_out(void)
{
    if (!setjmp(outside))
        finish_two(jump_outside);
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    static const struct test_case cases[] = {
        CASE(values),        CASE(types),          CASE(locals),
        CASE(recursion),     CASE(nesting),        CASE(indirect_calls),
        CASE(threads),       CASE(jumps),          CASE(yield_outside),
        CASE(resume_itself), CASE(destroy_itself), CASE(resume_on_two_threads),
        CASE(early_result),  CASE(overflow),       CASE(wrong_type),
        CASE(jump_out),
    };
    return RUN_CASES(cases, arguments);
}

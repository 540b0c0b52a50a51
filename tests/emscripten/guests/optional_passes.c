// Apart from exit_handlers, each case must behave the same with and without the optional passes.
#include "check.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>

static volatile int three = 3; // which the optimiser cannot know

__attribute__((noinline)) static void jump(jmp_buf target, int value)
{
    longjmp(target, value);
}

static jmp_buf *sort_target;

static int compare_by_jumping(const void *left, const void *right)
{
    CHECK(left != right);
    jump(*sort_target, 0);
    return 0;
}

// Every level has a setjmp, and the innermost jumps to the one at level 2.
static int nest(int level, jmp_buf target) // NOLINT(misc-no-recursion)
{
    jmp_buf here;
    if (setjmp(here))
        return level * 100;
    if (level == 5)
        jump(target, 1);
    return nest(level + 1, level == 2 ? here : target) + 1;
}

static void *jump_often(void *unused)
{
    (void)unused;
    jmp_buf first, second;
    int kept = three * 7;
    volatile int rounds = 0;
    if (setjmp(first))
        rounds++;
    if (setjmp(second) == -5)
        jump(first, 1);
    char array[three * 10000]; // 30 MB in all, unless a jump frees it
    *(volatile char *)array = 0;
    if (rounds < 1000)
        jump(second, -5);
    CHECK(kept == 21 && nest(0, NULL) == 202);
    return NULL;
}

static void jumps(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, jump_often, NULL) == 0);
    jump_often(NULL);
    pthread_join(thread, NULL);

    static jmp_buf target;
    sort_target = &target;
    switch (setjmp(target)) {
    case 0: qsort((int[]){2, 1}, 2, sizeof(int), compare_by_jumping); // fall through
    default: CHECK(false);
    case 1: break;
    }
}

__attribute__((noinline)) static void set_and_jump(jmp_buf own, jmp_buf other)
{
    if (!setjmp(own) && other)
        jump(other, 1);
}

// The second activation is where the first was.
static void dead_jump(void)
{
    jmp_buf dead, live;
    set_and_jump(dead, NULL);
    set_and_jump(live, dead);
}

static void lanes(void)
{
    typedef short vector __attribute__((vector_size(16)));
    vector numbers = {0, 10, 20, 30, 40, 50, 60, 70};
    numbers[three] = 5;
    numbers += numbers;
    CHECK(numbers[three] == 10 && numbers[three + 4] == 140);
}

// The offset crosses the IRT, and the counter is atomic, so both stay whole.
static void wide_values(void)
{
    static _Atomic long long counter = 0xffffffff;
    counter += three;
    char text[48];
    snprintf(text, sizeof text, "%lld %.1f", counter * -1000, (double)counter);
    CHECK(strcmp(text, "-4294967298000 4294967298.0") == 0);
    FILE *file = fopen("/work/sparse", "w");
    CHECK(file && fseeko(file, counter, SEEK_SET) == 0 && ftello(file) == counter);
}

static void say_goodbye(void)
{
    puts("goodbye");
}

static void exit_handlers(void)
{
    CHECK(atexit(say_goodbye) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    static const struct test_case cases[] = {
        CASE(jumps), CASE(dead_jump), CASE(lanes), CASE(wide_values), CASE(exit_handlers),
    };
    return RUN_CASES(cases, arguments);
}

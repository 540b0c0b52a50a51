// The parts of C that the passes must rewrite for a program to run at all.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

struct triple {
    double first;
    char second, third;
};

static volatile int one = 1;
static int order;

__attribute__((constructor(200))) static void construct_later(void)
{
    order = 10 * order + 2;
}

__attribute__((constructor(101))) static void construct_sooner(void)
{
    order = 10 * order + 1;
}

__attribute__((destructor)) static void destruct(void)
{
    puts("destructor");
}

OPAQUE static double add_all(int count, ...)
{
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    double sum = va_arg(list, int);
    sum += (double)va_arg(list, long long);
    sum += va_arg(list, struct triple).third;
    sum += va_arg(list, double);
    sum += va_arg(copy, int);
    va_end(copy);
    va_end(list);
    return sum;
}

OPAQUE static struct triple change(struct triple value, signed char step)
{
    value.third = (char)(value.third + step);
    return value;
}

static void check_calls(void)
{
    struct triple triple = {1.5, 2, 30};
    assert(change(triple, (signed char)-one).third == 29 && triple.third == 30);
    assert(add_all(4, one, 1LL << 40, triple, 0.5) == (double)(1LL << 40) + 32.5);
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    struct triple other;
    assert(copy(&other, &triple, sizeof triple) == &other && other.second == 2);
}

static _Thread_local char letter = 'a';
static _Thread_local _Alignas(64) int counters[3];

static void *use_thread_locals(void *unused)
{
    assert(letter == 'a' && counters[2] == 0 && (uintptr_t)&counters[one] % 64 == 4);
    letter++;
    counters[2]++;
    return unused;
}

static void check_thread_locals(void)
{
    use_thread_locals(NULL);
    pthread_t thread;
    assert(pthread_create(&thread, NULL, use_thread_locals, NULL) == 0);
    pthread_join(thread, NULL);
    assert(letter == 'b' && counters[2] == 1);
}

OPAQUE static int interpret(const unsigned char *code)
{
    static const void *const labels[] = {&&stop, &&increment, &&twice};
    int value = 0;
    goto *labels[*code++];
increment:
    value++;
    goto *labels[*code++];
twice:
    value *= 2;
    goto *labels[*code++];
stop:
    return value;
}

static void check_jumps(void)
{
    assert(interpret((const unsigned char[]){1, 2, (unsigned char)one, 2, 0}) == 6);
    static jmp_buf buffer;
    volatile int visits = 0;
    if (setjmp(buffer) < 2)
        longjmp(buffer, ++visits);
    assert(visits == 2);
}

int absent(void) __attribute__((weak));
extern int other_name __attribute__((alias("order")));

static void check_symbols(void)
{
    static struct {
        char tag;
        const char *text;
        int *address;
    } volatile table = {1, &"flat"[2], &order};
    assert(!absent && order == 12 && other_name == 12);
    assert(*table.text == 'a' && table.address == &order);
}

static void check_operations(void)
{
    int hidden = one;
    __asm__("" : "+r"(hidden) : : "memory");
    assert(hidden == 1);
    assert(fabs(sin(one) - 0.8414709848078965) < 1e-15 && powf(2.5F, (float)(one + 1)) == 6.25F);
    double sine, cosine, whole;
    sincos(one, &sine, &cosine);
    assert(fabs(atan2(sine, cosine) - 1) < 1e-15 && modf(one + 1.25, &whole) == 0.25 && whole == 2);
    volatile struct __attribute__((packed)) {
        char first;
        int misaligned;
        unsigned bits : 24;
    } packed = {1, 2, 3};
    packed.misaligned += packed.bits;
    assert(packed.misaligned == 5);
}

int main(void)
{
    check_calls();
    check_thread_locals();
    check_jumps();
    check_symbols();
    check_operations();
    puts("passed");
    return 0;
}

// A plug-in with a function for each kind of call, and for each way to go wrong.
#include <pnacl_guest.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

PNACL_IMPORT(double, host_mix, (int, int64_t, float, double), "d(ilfd)");
PNACL_IMPORT(const char *, host_twice, (const char *), "s(s)");
PNACL_IMPORT(void, host_reverse, (const void *, size_t, void *, size_t), "v(rw)");
PNACL_IMPORT(int, host_descend, (int, const char *), "i(is)");
PNACL_IMPORT(void, host_count, (void), "v()");
PNACL_IMPORT(void, host_mark, (void *, size_t), "v(u)");
PNACL_IMPORT(void, host_absent, (void), "v()");

static int add(int left, int right)
{
    return left + right;
}
PNACL_EXPORT(add, "i(ii)");

static int64_t negate(int64_t value)
{
    return -value;
}
PNACL_EXPORT(negate, "l(l)");

static float third(float value)
{
    return value / 3;
}
PNACL_EXPORT(third, "f(f)");

static double mix(int small, int64_t large, float single, double precise)
{
    return host_mix(small, large, single, precise) + 1;
}
PNACL_EXPORT(mix, "d(ilfd)");

static const char *same(const char *text)
{
    return text;
}
PNACL_EXPORT(same, "s(s)");

static const char *twice(const char *text)
{
    return host_twice(text);
}
PNACL_EXPORT(twice, "s(s)");

static void greet(const char *name)
{
    fputs("hello, ", stdout);
    fputs(name, stdout);
}
PNACL_EXPORT(greet, "v(s)");

static void reverse(const void *from, size_t size, void *to, size_t room)
{
    void *own = malloc(room);
    host_reverse(from, size, own, room);
    memcpy(to, own, room);
    free(own);
}
PNACL_EXPORT(reverse, "v(rw)");

static void increment(char *bytes, size_t size)
{
    while (size > 0)
        bytes[--size]++;
}
PNACL_EXPORT(increment, "v(u)");

static void mark(void *bytes, size_t size)
{
    host_mark(bytes, size);
}
PNACL_EXPORT(mark, "v(pi)");

static void *address_of(void *pointer)
{
    return pointer;
}
PNACL_EXPORT(address_of, "p(p)");

// The text must outlast the deeper calls.
static int descend(int depth, const char *text)
{
    int below = depth > 0 ? host_descend(depth - 1, depth % 2 ? "odd" : "even") : 0;
    return below + (int)strlen(text);
}
PNACL_EXPORT(descend, "i(is)");

static void *count_on_thread(void *times)
{
    for (intptr_t left = (intptr_t)times; left > 0; left--)
        host_count();
    return (void *)(intptr_t)host_descend(2, "");
}

static int count_on_threads(int times)
{
    pthread_t threads[3];
    int total = 0;
    for (int index = 0; index < 3; index++)
        pthread_create(&threads[index], NULL, count_on_thread, (void *)(intptr_t)times);
    for (int index = 0; index < 3; index++) {
        void *result;
        pthread_join(threads[index], &result);
        total += (int)(intptr_t)result;
    }
    return total;
}
PNACL_EXPORT(count_on_threads, "i(i)");

static int borrow(int megabytes, const char *ignored)
{
    (void)ignored;
    void *volatile block = malloc((size_t)megabytes << 20);
    free(block);
    return block != NULL;
}
PNACL_EXPORT(borrow, "i(is)");

static int nap(int milliseconds)
{
    host_count();
    return usleep((useconds_t)milliseconds * 1000) == 0;
}
PNACL_EXPORT(nap, "i(i)");

// Returns how many bytes the host has marked.
static int mark_own_buffer(int size)
{
    char *bytes = calloc((size_t)size + 1, 1);
    host_mark(bytes, (size_t)size);
    int marked = (int)strspn(bytes, "!");
    free(bytes);
    return marked;
}
PNACL_EXPORT(mark_own_buffer, "i(i)");

static int try_import(const char *name, const char *signature)
{
    pnacl_code function;
    return pnacl_import(name, signature, &function);
}
PNACL_EXPORT(try_import, "i(ss)");

static const char *misbehave(const char *how)
{
    static void *volatile kept;
    static volatile unsigned turns;
    while (strcmp(how, "loop") == 0)
        turns++;
    while (strcmp(how, "pester") == 0)
        host_count();
    while (strcmp(how, "hog") == 0) {
        void **block = malloc(1 << 20);
        if (!block)
            __builtin_trap();
        *block = kept;
        kept = block;
    }
    if (strcmp(how, "exit") == 0)
        exit(3);
    if (strcmp(how, "absent") == 0)
        host_absent();
    if (strcmp(how, "null string") == 0)
        host_twice(NULL);
    if (strcmp(how, "long buffer") == 0)
        host_mark(&how, UINT32_MAX);
    return (const char *)16;
}
PNACL_EXPORT(misbehave, "s(s)");

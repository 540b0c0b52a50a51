// Traps in the way that its argument names. The comments mark the lines that the backtraces hold.
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define INLINED __attribute__((always_inline)) inline

static volatile int sink;

static INLINED int fetch(const int *address)
{
    return *address; // fetch
}

static APART int add_to_loaded(int number, const int *address)
{
    return number * number + fetch(address); // load
}

// The two traps are of one kind, and must not be taken for each other.
static APART void divide(int first, int second)
{
    sink = 100 / first;  // first division
    sink = 200 / second; // second division
}

static APART void stop(void)
{
    __builtin_trap(); // stop
}

static APART void *work(void *address)
{
    *(int *)address = sink; // thread
    return NULL;
}

static APART void jump(int *address)
{
    jmp_buf point;
    if (setjmp(point) == 0)
        longjmp(point, 1);
    *address = 1; // jump
}

static APART int recurse(int depth) // recurse
{
    volatile char padding[4000];
    padding[depth % 4000] = 1;
    return recurse(depth + 1) + padding[0]; // recursion
}

// It is small enough for the translator to inline.
static int peek(const int *address)
{
    return *address; // peek
}

// It runs long enough for the JIT to take it over in its loop.
static APART void spin(const int *nowhere)
{
    int here = 0;
    for (unsigned round = 1;; round++)
        sink = peek(round == 200000000 ? nowhere : &here); // spin
}

int main(int count, char **words)
{
    int zero = count - 2, *nowhere = (int *)words[count];
    pthread_t thread;
    if (strcmp(words[1], "load") == 0)
        sink = add_to_loaded(count, nowhere); // call load
    if (strcmp(words[1], "first") == 0)
        divide(zero, count); // call first
    if (strcmp(words[1], "second") == 0)
        divide(count, zero); // call second
    if (strcmp(words[1], "stop") == 0)
        stop(); // call stop
    if (strcmp(words[1], "copy") == 0)
        memcpy(nowhere, words[0], strlen(words[0])); // copy
    if (strcmp(words[1], "pointer") == 0)
        sink = ((int (*)(void))nowhere)(); // pointer
    if (strcmp(words[1], "jump") == 0)
        jump(nowhere); // call jump
    if (strcmp(words[1], "recurse") == 0)
        sink = recurse(zero);
    if (strcmp(words[1], "spin") == 0)
        spin(nowhere); // call spin
    if (strcmp(words[1], "thread") == 0 && pthread_create(&thread, NULL, work, nowhere) == 0)
        pthread_join(thread, NULL);
    return 0;
}

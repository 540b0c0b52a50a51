// Coroutines, and the functions that simplify/control/asyncify.c makes a program call for them.
#include "outermost.h"

#include <errno.h>
#include <pnacl_coroutine.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Calls to these appear only after the link has dropped what is unused.
#define FOR_THE_PASS __attribute__((used))
#pragma clang diagnostic ignored "-Wmissing-prototypes"

enum {
    DEFAULT_STACK_SIZE = 256 << 10
};

// The start of a frame, as the pass lays it out.
struct frame {
    char *below;          // the top of the stack before it was made
    struct frame *parent; // the next parked frame outwards
    void (*restart)(struct frame *frame);
    int point; // where the function goes on; 0 is its start
    char result[];
};
_Static_assert(sizeof(struct frame) == 16, "the pass knows the size");

// The C++ ABI's record of the exceptions that are being handled.
struct exception_state {
    void *caught;
    unsigned uncaught_count;
};
weak struct exception_state *__cxa_get_globals(void);

enum state {
    SUSPENDED,
    RUNNING,
    FINISHED
};

struct pnacl_coroutine {
    _Atomic enum state state;
    int (*body)(void *argument);
    void *argument;
    int result;
    struct frame *parked; // the innermost
    struct exception_state exceptions;
    char *top, *limit;
    char stack[];
};

// All zeroes outside a coroutine.
struct activation {
    pnacl_coroutine *coroutine;
    char *top, *limit;
    struct frame *restarted; // for the next prologue to take
    const void *result;      // of the call that the restarted frame was waiting for
    struct frame **link;     // where the next frame is parked; null unless a yield is under way
    void *yielded;
};

static _Thread_local struct activation active;

__attribute__((cold, noinline)) static _Noreturn void __pnacl_async_fail(const char *reason)
{
    active = (struct activation){0};
    fputs(reason, stderr);
    abort();
}

FOR_THE_PASS void *__pnacl_async_allocate(size_t size, size_t alignment)
{
    if (!active.top)
        return NULL;
    size_t padding = -(uintptr_t)active.top & (alignment - 1);
    if ((uint64_t)size + padding > (size_t)(active.limit - active.top))
        __pnacl_async_fail("pnacl_coroutine: a coroutine has overflowed its stack\n");
    char *memory = active.top + padding;
    active.top = memory + size;
    return memory;
}

FOR_THE_PASS struct frame *__pnacl_async_enter(size_t size, size_t alignment)
{
    struct frame *frame = active.restarted;
    if (frame) {
        active.restarted = NULL;
        return frame;
    }
    char *below = active.top;
    frame = __pnacl_async_allocate(size, alignment);
    if (frame) {
        frame->below = below;
        frame->point = 0;
    }
    return frame;
}

FOR_THE_PASS int __pnacl_async_point(const struct frame *frame)
{
    return frame ? frame->point : 0;
}

FOR_THE_PASS void __pnacl_async_leave(const struct frame *frame)
{
    if (frame)
        active.top = frame->below;
}

FOR_THE_PASS void *__pnacl_async_save_stack(void *thread_stack)
{
    return active.top ? active.top : thread_stack;
}

// Returns what the thread's stack is to become.
FOR_THE_PASS void *__pnacl_async_restore_stack(void *saved, void *thread_stack)
{
    if (!active.top)
        return saved;
    active.top = saved;
    return thread_stack;
}

FOR_THE_PASS int __pnacl_async_is_unwinding(void)
{
    return active.link != NULL;
}

FOR_THE_PASS void __pnacl_async_expect_no_yield(void)
{
    if (active.link)
        __pnacl_async_fail("pnacl_coroutine_yield: reached through a function pointer that has "
                           "another type than its function\n");
}

FOR_THE_PASS void __pnacl_async_park(struct frame *frame, void (*restart)(struct frame *),
                                     int point)
{
    frame->restart = restart;
    frame->point = point;
    frame->parent = *active.link;
    *active.link = frame;
    active.link = &frame->parent;
}

FOR_THE_PASS const void *__pnacl_async_result(void)
{
    return active.result;
}

pnacl_coroutine *pnacl_coroutine_create(int (*body)(void *), void *argument, size_t stack_size)
{
    if (!stack_size)
        stack_size = DEFAULT_STACK_SIZE;
    if (stack_size > PTRDIFF_MAX - sizeof(pnacl_coroutine)) {
        errno = ENOMEM;
        return NULL;
    }
    pnacl_coroutine *coroutine = malloc(sizeof *coroutine + stack_size);
    if (coroutine)
        *coroutine = (pnacl_coroutine){
            .body = body,
            .argument = argument,
            .top = coroutine->stack,
            .limit = coroutine->stack + stack_size,
        };
    return coroutine;
}

// The passes know resume by name, and leave it alone: what it calls must be a part of it.
#define PART_OF_RESUME __attribute__((always_inline)) static inline

PART_OF_RESUME void swap_exceptions(pnacl_coroutine *coroutine)
{
    if (!__cxa_get_globals)
        return;
    struct exception_state *current = __cxa_get_globals();
    struct exception_state other = coroutine->exceptions;
    coroutine->exceptions = *current;
    *current = other;
}

// Each frame that returns gives its result to the next, until one yields or none is left.
PART_OF_RESUME void run(pnacl_coroutine *coroutine)
{
    if (!coroutine->parked) {
        coroutine->result = __call_outermost(coroutine->body, coroutine->argument);
        return;
    }
    while (coroutine->parked && !active.link) {
        struct frame *frame = coroutine->parked;
        coroutine->parked = frame->parent;
        active.restarted = frame;
        frame->restart(frame);
        active.result = frame->result;
    }
    if (!active.link)
        coroutine->result = *(const int *)active.result;
}

bool pnacl_coroutine_resume(pnacl_coroutine *coroutine, void **value)
{
    enum state state = SUSPENDED;
    if (!__c11_atomic_compare_exchange_strong(&coroutine->state, &state, RUNNING, __ATOMIC_ACQUIRE,
                                              __ATOMIC_ACQUIRE)) {
        if (state == RUNNING)
            __pnacl_async_fail("pnacl_coroutine_resume: the coroutine is already running\n");
        return false;
    }
    struct activation outer = active;
    void *sent = value ? *value : NULL;
    active = (struct activation){.coroutine = coroutine,
                                 .top = coroutine->top,
                                 .limit = coroutine->limit,
                                 .result = (void *)&sent};
    swap_exceptions(coroutine);
    run(coroutine);
    bool has_yielded = active.link;
    if (value)
        *value = active.yielded;
    coroutine->top = active.top;
    active = outer;
    swap_exceptions(coroutine);
    __c11_atomic_store(&coroutine->state, has_yielded ? SUSPENDED : FINISHED, __ATOMIC_RELEASE);
    return has_yielded;
}

// The pass makes the callers do the rest, and gives them the result when they go on.
void *pnacl_coroutine_yield(void *value)
{
    if (!active.coroutine)
        __pnacl_async_fail("pnacl_coroutine_yield: called outside a coroutine\n");
    active.yielded = value;
    active.link = &active.coroutine->parked;
    return NULL;
}

pnacl_coroutine *pnacl_coroutine_current(void)
{
    return active.coroutine;
}

int pnacl_coroutine_result(const pnacl_coroutine *coroutine)
{
    if (coroutine->state != FINISHED)
        __pnacl_async_fail("pnacl_coroutine_result: the coroutine has not finished\n");
    return coroutine->result;
}

void pnacl_coroutine_destroy(pnacl_coroutine *coroutine)
{
    if (coroutine && coroutine->state == RUNNING)
        __pnacl_async_fail("pnacl_coroutine_destroy: the coroutine is running\n");
    free(coroutine);
}

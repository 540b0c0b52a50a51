// The start and end of a thread. musl holds the thread list's lock during each.
#include "../memory_limit.h"
#include "interfaces.h"
#include "sdk/libc/outermost.h"

#include <pthread_impl.h>
#include <stdarg.h>

// The guest stack holds only variables whose address is taken, so this goes a long way.
unsigned __default_stacksize = 1 << 20;
unsigned __default_guardsize = PAGE_SIZE;

struct launch {
    int (*function)(void *);
    void *argument;
};

// The IRT passes a new thread nothing but its thread pointer.
static void launch_thread(void)
{
    const struct launch *launch = __pthread_self()->result;
    __call_outermost(launch->function, launch->argument);
}

int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    static int last_id = 1;
    if (!(flags & CLONE_THREAD))
        return -ENOSYS;
    va_list rest;
    va_start(rest, argument);
    int *id = va_arg(rest, int *);
    pthread_t thread = va_arg(rest, pthread_t);
    va_end(rest);

    // Locks keep flags above an owner's 30 bits, and give the highest value a meaning of its own.
    last_id = last_id < 0x3ffffffe ? last_id + 1 : 2;
    *id = last_id;
    struct launch *launch = (struct launch *)stack - 1;
    *launch = (struct launch){function, argument};
    thread->result = launch;
    __note_thread_start(thread);
    long result = IRT(thread.create, launch_thread, launch, thread);
    if (result == -EAGAIN && __malloc_give_back())
        result = IRT(thread.create, launch_thread, launch, thread);
    return result ? result : last_id;
}

long __nacl_gettid(void)
{
    return __pthread_self()->tid;
}

// For a thread that could not be given the scheduling that was asked for. Its creator holds the
// lock on the list, and waits for this word to be cleared.
long __nacl_abandon_thread(volatile int *word)
{
    __irt.thread.exit(word);
    __builtin_trap();
}

long __nacl_exit_thread(void)
{
    __note_thread_end();
    __irt.thread.exit(&__thread_list_lock);
    __builtin_trap();
}

// A detached thread cannot unmap the stack that it stands on, so it leaves that to the next one.
void __unmapself(void *mapping, size_t size)
{
    static void *previous_mapping;
    static size_t previous_size;
    if (previous_mapping)
        __nacl_munmap(previous_mapping, previous_size);
    previous_mapping = mapping;
    previous_size = size;
    __nacl_exit_thread();
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    *attributes = (pthread_attr_t){0};
    attributes->_a_detach = thread->detach_state >= DT_DETACHED;
    attributes->_a_guardsize = thread->guard_size;
    attributes->_a_stackaddr = (uintptr_t)thread->stack;
    attributes->_a_stacksize = thread->stack_size;
    return 0;
}

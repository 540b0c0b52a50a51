#include "sandbox/threads.h"

#include "sandbox/calls.h"
#include "sandbox/control.h"
#include "sandbox/memory.h"
#include "sandbox/processor.h"
#include "sandbox/throw_site.h"
#include "sandbox/timers.h"
#include "sandbox/traps.h"
#include "sandbox/waits.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>

#define MAIN_GUEST_STACK_SIZE (16 * MIB)
#define SMALLEST_STACK_SIZE ((size_t)256 * KIB)
#define LARGEST_NATIVE_STACK_SIZE (8 * MAIN_NATIVE_STACK_SIZE)
#define SIGNAL_STACK_SIZE ((size_t)64 * KIB)

// How long a creator at a limit waits for a thread that has been joined, but has not quite ended.
#define EXIT_PATIENCE (NANOSECONDS_PER_SECOND / 10)

struct created_thread {
    struct guest_thread thread;
    uint32_t function, native_stack_size;
    jmp_buf end;
    struct throw_site throw_site;
    char signal_stack[SIGNAL_STACK_SIZE];
};

static _Atomic uint32_t ended_threads, wanted_native_stack_size;

// Stacks count in full against the memory limit, so a low limit makes them smaller.
static uint32_t stack_size(uint32_t usual, uint32_t share_of_limit)
{
    uint64_t size = control_memory_limit() / share_of_limit;
    if (size < SMALLEST_STACK_SIZE)
        return (uint32_t)SMALLEST_STACK_SIZE;
    return size < usual ? (uint32_t)size / GUEST_PAGE_SIZE * GUEST_PAGE_SIZE : usual;
}

void threads_set_native_stack_size(uint32_t size)
{
    wanted_native_stack_size = size < LARGEST_NATIVE_STACK_SIZE ? size : LARGEST_NATIVE_STACK_SIZE;
}

static uint32_t thread_stack_size(void)
{
    uint32_t usual = stack_size(THREAD_NATIVE_STACK_SIZE, 128);
    uint32_t wanted = stack_size(wanted_native_stack_size / GUEST_PAGE_SIZE * GUEST_PAGE_SIZE, 8);
    return wanted > usual ? wanted : usual;
}

static uint64_t thread_cost(const struct created_thread *created)
{
    return created->native_stack_size + sizeof *created;
}

static void become_guest_thread(struct guest_thread *thread, void *signal_stack)
{
    current_thread = thread;
    thread->stack_top = thread->state.stack_pointer;
    waits_set_guest_thread(true);
    calls_prepare(&thread->state);
    stack_t stack = {.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    if (sigaltstack(&stack, NULL) != 0 || !processor_adopt_thread(&thread->state))
        end_with_errno("set a thread up");
}

static void make_main_guest_stack(struct guest_thread *thread)
{
    uint32_t size = stack_size(MAIN_GUEST_STACK_SIZE, 8);
    struct mapping mapping = {
        .size = GUEST_PAGE_SIZE + size, .protection = PROT_READ | PROT_WRITE, .use = USE_SPARSE};
    if (memory_map(&mapping, &thread->stack_guard) != 0 ||
        memory_protect(thread->stack_guard, GUEST_PAGE_SIZE, PROT_NONE) != 0)
        end_without_memory("its stack");
    thread->state.stack_limit = thread->stack_guard + GUEST_PAGE_SIZE;
    thread->state.stack_pointer = thread->state.stack_limit + size;
}

// The process's own stack has whatever size the user's shell chose, and a second thread would
// slow every start.
static stack_t make_main_native_stack(void)
{
    size_t size = stack_size(MAIN_NATIVE_STACK_SIZE, 8);
    if (!charge_memory(size))
        end_without_memory("its stack");
    char *guard = mmap(NULL, NATIVE_GUARD_SIZE + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard, NATIVE_GUARD_SIZE, PROT_NONE) != 0)
        end_with_errno("make a stack");
    return (stack_t){.ss_sp = guard + NATIVE_GUARD_SIZE, .ss_size = size};
}

void threads_start(void (*body)(void))
{
    static struct throw_site throw_site;
    static struct guest_thread thread = {.throw_site = &throw_site};
    static char signal_stack[SIGNAL_STACK_SIZE];
    if (!charge_thread())
        end_with_message(SANDBOX_FAILED, "the thread limit allows no thread at all");
    waits_count_running();
    make_main_guest_stack(&thread);
    become_guest_thread(&thread, signal_stack);

    ucontext_t context;
    getcontext(&context);
    context.uc_stack = make_main_native_stack();
    context.uc_link = NULL;
    thread.native_limit = (uintptr_t)context.uc_stack.ss_sp;
    makecontext(&context, body, 0);
    setcontext(&context);
    end_with_errno("switch stacks");
}

static void *run_created_thread(void *argument)
{
    struct created_thread *created = argument;
    created->thread.native_limit =
        (uintptr_t)__builtin_frame_address(0) + THREAD_OVERHEAD - created->native_stack_size;
    become_guest_thread(&created->thread, created->signal_stack);
    timers_make_way();
    if (_setjmp(created->end) == 0) {
        guest_call(created->function, NULL, 0);
        trap_with_detail(TRAP_UNREACHABLE, "a thread's function returned");
    }
    free(created);
    return NULL;
}

// A guest's pthread_join can return just before the thread ends, and should still make room.
static bool charge_thread_patiently(void)
{
    static _Atomic uint32_t waited_in_vain_at = UINT32_MAX;
    for (;;) {
        uint32_t ended = ended_threads;
        if (charge_thread())
            return true;
        if (ended == waited_in_vain_at ||
            wait_on(&ended_threads, ended, CLOCK_MONOTONIC,
                    clock_now(CLOCK_MONOTONIC) + EXIT_PATIENCE) == ETIMEDOUT) {
            waited_in_vain_at = ended;
            note_limit_hit(SANDBOX_HIT_THREADS);
            return false;
        }
    }
}

static bool launch(const struct guest_thread *thread, uint32_t function)
{
    struct created_thread *created = malloc(sizeof *created);
    if (!created)
        return false;
    created->thread = *thread;
    created->thread.throw_site = &created->throw_site;
    created->throw_site.is_blamed = false;
    created->throw_site.end = NULL;
    created->function = function;
    created->native_stack_size = thread_stack_size();
    if (charge_memory(thread_cost(created))) {
        waits_count_running();
        if (thread_start_native(run_created_thread, created, created->native_stack_size))
            return true;
        waits_count_stopped();
        refund_memory(thread_cost(created));
    }
    free(created);
    return false;
}

int thread_create(uint32_t function, uint32_t stack_top, uint32_t thread_pointer,
                  uint32_t id_address)
{
    static _Atomic uint32_t last_id;
    struct guest_thread thread = {.id = ++last_id};
    thread.state.stack_pointer = stack_top / GUEST_STACK_ALIGNMENT * GUEST_STACK_ALIGNMENT;
    thread.state.stack_limit = memory_writable_from(thread.state.stack_pointer);
    thread.state.thread_pointer = thread_pointer;
    if (!guest_is_function(function) || (id_address && !guest_write_u32(id_address, thread.id)))
        return EFAULT;

    if (!charge_thread_patiently())
        return EAGAIN;
    if (launch(&thread, function))
        return 0;
    refund_thread();
    return EAGAIN;
}

void thread_exit(uint32_t flag)
{
    _Atomic uint32_t *word = flag % sizeof *word == 0 ? guest_writable(flag, sizeof *word) : NULL;
    if (flag && !word)
        trap_at_address(flag);
    bool is_first = current_thread->id == 0;
    if (!is_first)
        refund_memory(thread_cost((struct created_thread *)current_thread));
    if (refund_thread() == 0)
        end_with_exit(0);
    if (word)
        *word = 0;
    ended_threads++;
    wake_waiters(&ended_threads, UINT32_MAX);
    waits_set_guest_thread(false);
    waits_count_stopped();
    if (!is_first)
        _longjmp(((struct created_thread *)current_thread)->end, 1);

    // Were the first thread to end, tools such as ps would show the process as a zombie.
    static _Atomic uint32_t never;
    for (;;)
        wait_on(&never, 0, CLOCK_MONOTONIC, NO_DEADLINE);
}

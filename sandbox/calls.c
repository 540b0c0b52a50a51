#include "sandbox/calls.h"

#include "sandbox/code.h"
#include "sandbox/control.h"
#include "sandbox/guest_thread.h"
#include "sandbox/jit.h"
#include "sandbox/memory.h"
#include "sandbox/processor.h"
#include "sandbox/traps.h"

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>

#define CLOSURE_LIMIT ((GUEST_FUNCTION_BASE - GUEST_IRT_FUNCTION_BASE) / GUEST_FUNCTION_STRIDE)

// The IRT never overflows the stack itself, where it might hold a lock that a trap needs.
#define IRT_STACK_SIZE ((size_t)64 * KIB)

static _Atomic uint32_t closure_count;
static struct closure {
    irt_closure *function;
    const void *context;
} closures[CLOSURE_LIMIT];

// A live frame of a function that calls setjmp.
struct resumable {
    struct guest_resumable *frame;
    struct resumable *outer;
    jmp_buf entry;
};

// The chain stops at the nearest guest_call, so that no longjmp skips a frame of the IRT's.
static _Thread_local struct resumable *innermost;

uint32_t irt_closure_pointer(irt_closure *closure, const void *context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    uint32_t index = 0, count = closure_count;
    while (index < count &&
           (closures[index].function != closure || closures[index].context != context))
        index++;
    if (index == CLOSURE_LIMIT)
        end_with_message(SANDBOX_FAILED, "the guest needs too many of the IRT's functions");
    if (index == count) {
        closures[index] = (struct closure){closure, context};
        closure_count = count + 1;
    }
    pthread_mutex_unlock(&lock);
    return GUEST_IRT_FUNCTION_BASE + index * GUEST_FUNCTION_STRIDE;
}

static union guest_slot call_plain_function(const union guest_slot *arguments, const void *function)
{
    return ((irt_function *)function)(arguments);
}

uint32_t irt_function_pointer(irt_function *function)
{
    return irt_closure_pointer(call_plain_function, (const void *)function);
}

static const struct closure *find_closure(uint32_t pointer)
{
    uint32_t index = (pointer - GUEST_IRT_FUNCTION_BASE) / GUEST_FUNCTION_STRIDE;
    return pointer % GUEST_FUNCTION_STRIDE == 0 && index < closure_count ? &closures[index] : NULL;
}

bool guest_is_function(uint32_t pointer)
{
    return find_closure(pointer) || code_find_callable(pointer, &(struct callable){0});
}

static union guest_slot call_closure(const struct closure *closure,
                                     const union guest_slot *arguments, uint32_t count)
{
    union guest_slot padded[IRT_ARGUMENT_LIMIT];
    if ((uintptr_t)padded < current_thread->native_limit + IRT_STACK_SIZE)
        trap(TRAP_STACK_OVERFLOW);
#pragma GCC unroll 16
    for (uint32_t index = 0; index < IRT_ARGUMENT_LIMIT; index++) // the IRT takes no vectors
        padded[index] = slot_i64(index < count ? arguments[index].i64 : 0);
    uint32_t mark = guest_stack_mark();
    union guest_slot result = closure->function(padded, closure->context);
    guest_stack_release(mark);
    return result;
}

static void call_pointer(uint32_t pointer, const union guest_slot *arguments, uint32_t count,
                         union guest_slot *result)
{
    const struct closure *closure = find_closure(pointer);
    struct callable callable;
    if (closure) {
        *result = call_closure(closure, arguments, count);
    } else if (code_find_callable(pointer, &callable)) {
        void *outer = processor_enter(&current_thread->state);
        callable.adapter(callable.code, arguments, count, result);
        processor_leave(outer);
    } else {
        trap_with_detail(TRAP_BAD_CALL, "pointer 0x%08x", pointer);
    }
}

union guest_slot guest_call(uint32_t pointer, const union guest_slot *arguments, uint32_t count)
{
    struct resumable *outside = innermost;
    innermost = NULL;
    char *earlier_entry = current_thread->latest_entry;
    current_thread->latest_entry = __builtin_frame_address(0);
    union guest_slot result;
    call_pointer(pointer, arguments, count, &result);
    current_thread->latest_entry = earlier_entry;
    innermost = outside;
    return result;
}

uint32_t guest_stack_mark(void)
{
    return current_thread->state.stack_pointer;
}

void guest_stack_release(uint32_t mark)
{
    current_thread->state.stack_pointer = mark;
}

uint32_t guest_stack_push(const void *data, size_t size)
{
    struct guest_thread_state *state = &current_thread->state;
    uint64_t needed = align_up(size, GUEST_STACK_ALIGNMENT);
    if (state->stack_limit + needed > state->stack_pointer)
        trap(TRAP_STACK_OVERFLOW);
    state->stack_pointer -= (uint32_t)needed;
    void *copy = guest_writable(state->stack_pointer, size);
    if (!copy)
        trap_at_address(state->stack_pointer);
    if (data)
        memmove(copy, data, size);
    else
        memset(copy, 0, size);
    return state->stack_pointer;
}

// Threads take tokens in blocks, because C++ code needs one for every function with a clean-up.
static uint64_t new_token(void)
{
    const uint64_t block = 1 << 16;
    static _Atomic uint64_t last_block;
    static _Thread_local uint64_t next;
    if (next % block == 0)
        next = ++last_block * block;
    return next++;
}

static void run_resumable(struct guest_resumable *frame, void (*body)(struct guest_resumable *))
{
    struct resumable resumable;
    resumable.frame = frame;
    resumable.outer = innermost;
    frame->token = new_token();
    _setjmp(resumable.entry);
    innermost = &resumable;
    body(frame);
    innermost = resumable.outer;
}

static _Noreturn void long_jump(uint32_t address, uint32_t value)
{
    struct guest_jump_buffer buffer;
    if (!guest_read(address, &buffer,
                    offsetof(struct guest_jump_buffer, site) + sizeof buffer.site))
        trap(TRAP_BAD_LONGJMP);
    struct resumable *target = innermost;
    while (target && target->frame->token != buffer.token)
        target = target->outer;
    if (!target || buffer.site == 0)
        trap(TRAP_BAD_LONGJMP);
    target->frame->site = buffer.site;
    target->frame->value = value ? value : 1;
    _longjmp(target->entry, 1);
}

void calls_prepare(struct guest_thread_state *state)
{
    state->calls[SUPPORT_TRAP] = (uintptr_t)trap;
    state->calls[SUPPORT_CALL] = (uintptr_t)call_pointer;
    state->calls[SUPPORT_RUN_RESUMABLE] = (uintptr_t)run_resumable;
    state->calls[SUPPORT_LONGJMP] = (uintptr_t)long_jump;
    state->calls[SUPPORT_MEMMOVE] = (uintptr_t)memmove;
    state->calls[SUPPORT_MEMSET] = (uintptr_t)memset;
    state->calls[SUPPORT_FMOD] = (uintptr_t)fmod;
    state->calls[SUPPORT_FMODF] = (uintptr_t)fmodf;
    jit_prepare(state);
}

#include "sandbox/jit.h"

#include "protocol/jit.h"
#include "sandbox/code.h"
#include "sandbox/control.h"
#include "sandbox/processor.h"
#include "sandbox/threads.h"

#include <linux/futex.h>
#include <linux/time_types.h>
#include <sys/socket.h>

static const struct image_progress *progress_of(uint32_t routine)
{
    return (const struct image_progress *)code_bytes(code_header()->progress).data + routine;
}

static const void *code_at(uint32_t offset)
{
    return (const uint8_t *)code_header() + offset;
}

static bool send_request(struct jit_request request)
{
    return send(SANDBOX_JIT_DESCRIPTOR, &request, sizeof request, MSG_DONTWAIT | MSG_NOSIGNAL) >=
               0 ||
           errno == EAGAIN || errno == EINTR;
}

// All instances of a module share the socket, so the reason stays in it.
static _Noreturn void end_without_code(void)
{
    char reason[200] = "the JIT has stopped";
    ssize_t size = recv(SANDBOX_JIT_DESCRIPTOR, reason, sizeof reason - 1, MSG_DONTWAIT | MSG_PEEK);
    if (size > 0)
        reason[size] = 0;
    end_with_message(SANDBOX_REFUSED, "%s", reason);
}

const void *jit_wait_for_code(uint32_t routine)
{
    static const struct __kernel_timespec patience = {.tv_nsec = 100000000};
    const uint32_t *tier = &progress_of(routine)->tier;
    while (__atomic_load_n(tier, __ATOMIC_ACQUIRE) == IMAGE_NOT_COMPILED) {
        if (!send_request((struct jit_request){.kind = JIT_COMPILE, .routine = routine}))
            end_without_code();
        syscall(SYSCALL_FUTEX, tier, FUTEX_WAIT, IMAGE_NOT_COMPILED, &patience);
    }
    const struct image_routine *routines = code_at(code_header()->routines.offset);
    return code_at(__atomic_load_n(&routines[routine].code, __ATOMIC_ACQUIRE));
}

static const void *report_heat(uint32_t function, uint32_t block, uint32_t *reports)
{
    *code_counter(function) = 0;
    send_request((struct jit_request){JIT_HEAT, function, block, reports ? (*reports)++ : 0});
    struct image_loop_entry entry;
    __atomic_load(&progress_of(function)->loop, &entry, __ATOMIC_ACQUIRE);
    return block != 0 && entry.block == block ? code_at(entry.code) : NULL;
}

static struct guest_thread_state *thread_state(void)
{
    return &current_thread->state;
}

void jit_prepare(struct guest_thread_state *state)
{
    state->calls[RUNTIME_REPORT_HEAT] = (uintptr_t)report_heat;
    state->calls[RUNTIME_THREAD_STATE] = (uintptr_t)thread_state;
#ifndef __arm__
    state->calls[RUNTIME_COMPILE] = (uintptr_t)jit_enter_from_stub;
#endif
}

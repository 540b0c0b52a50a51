#include "sandbox/jit.h"

#include "protocol/jit.h"
#include "sandbox/code.h"
#include "sandbox/control.h"
#include "sandbox/guest_thread.h"
#include "sandbox/processor.h"

#include <linux/futex.h>
#include <linux/time_types.h>
#include <stdatomic.h>
#include <sys/socket.h>

// A message for each sample would cost a twentieth of the time that the sample stands for. So all
// threads collect them here. A race may lose one or repeat one, which does no harm.
static _Atomic struct jit_sample samples[JIT_SAMPLES_IN_A_REQUEST];
static atomic_uint sample_count;

// False if the JIT has stopped. A full socket only loses the request.
static bool send_request(const struct jit_request *request)
{
    if (send(SANDBOX_JIT_DESCRIPTOR, request, sizeof *request, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return true;
    return errno == EAGAIN || errno == EINTR;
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
    const struct image_progress *progress = image_progress(code_image(), routine);
    if (!progress)
        end_with_message(SANDBOX_BAD_IMAGE, "the image lacks some of its code");
    while (__atomic_load_n(&progress->tier, __ATOMIC_ACQUIRE) == IMAGE_NOT_COMPILED) {
        if (!send_request(&(struct jit_request){.kind = JIT_COMPILE, .routine = routine}))
            end_without_code();
        syscall(SYSCALL_FUTEX, &progress->tier, FUTEX_WAIT, IMAGE_NOT_COMPILED, &patience);
    }
    return code_at(__atomic_load_n(&image_routine(code_image(), routine)->code, __ATOMIC_ACQUIRE));
}

static void send_samples(void)
{
    struct jit_request request = {.kind = JIT_HEAT};
    for (size_t index = 0; index < COUNT_OF(samples); index++)
        request.samples[index] = atomic_load_explicit(&samples[index], memory_order_relaxed);
    send_request(&request);
}

const void *jit_note_heat(uint32_t function, uint32_t block, uint32_t call_samples)
{
    unsigned age = 31 - (unsigned)__builtin_clz(call_samples | 1);
    struct jit_sample sample = {function, block % (1U << 27), age % 32};
    unsigned index = atomic_fetch_add(&sample_count, 1) % JIT_SAMPLES_IN_A_REQUEST;
    atomic_store_explicit(&samples[index], sample, memory_order_relaxed);
    if (index == JIT_SAMPLES_IN_A_REQUEST - 1)
        send_samples();
    uint32_t loop_entry = block ? image_find_loop_entry(code_image(), function, block) : 0;
    return loop_entry ? code_at(loop_entry) : NULL;
}

// x86-32: see sandbox/processor.h. A thread's state is at %fs, since the C library has %gs.
#pragma once

#include "sandbox/processors/32_bit.h"
#include "sandbox/processors/eh_frame.h"

#include <asm/ldt.h>
#include <math.h>

#define IMAGE_ADDRESS IMAGE_X86_32_ADDRESS
#define NATIVE_GUARD_SIZE ((size_t)64 * KIB)

SUPPORT_X86_32_HELPERS(DECLARE_HELPER)

// Translated code keeps floats off the x87's stack, where the C convention returns them.
__attribute__((sseregparm)) static inline double fmod_in_sse(double dividend, double divisor)
{
    return fmod(dividend, divisor);
}

__attribute__((sseregparm)) static inline float fmodf_in_sse(float dividend, float divisor)
{
    return fmodf(dividend, divisor);
}

// Each thread has its own three segments. A new one inherits its creator's and its %fs, so it
// changes that segment, where the first thread asks for a free one.
static inline bool processor_adopt_thread(struct guest_thread_state *state)
{
    enum {
        ENTRY_SHIFT = 3,
        USER_PRIVILEGE = 3
    };
    uint64_t *helper = &state->calls[SUPPORT_FIRST_HELPER];
    SUPPORT_X86_32_HELPERS(STORE_HELPER)
    state->calls[SUPPORT_FMOD] = (uintptr_t)fmod_in_sse;
    state->calls[SUPPORT_FMODF] = (uintptr_t)fmodf_in_sse;

    uint16_t selector;
    __asm__ volatile("mov %%fs, %0" : "=r"(selector));
    struct user_desc segment = {.entry_number = selector ? selector >> ENTRY_SHIFT : UINT32_MAX,
                                .base_addr = (uintptr_t)state,
                                .limit = sizeof *state - 1,
                                .seg_32bit = true};
    if (syscall(SYS_set_thread_area, &segment) != 0)
        return false;
    selector = (uint16_t)(segment.entry_number << ENTRY_SHIFT | USER_PRIVILEGE);
    __asm__ volatile("mov %0, %%fs" : : "r"(selector) : "memory");
    return true;
}

#define processor_enter(state) (state)
#define processor_leave(outer) (void)(outer)

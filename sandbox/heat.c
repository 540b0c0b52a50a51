#include "sandbox/heat.h"

#include "base/common.h"
#include "sandbox/jit.h"
#include "sandbox/threads.h"

#include <pthread.h>
#include <string.h>

// A report needs less stack than this. It must not overflow the stack while it holds a lock, nor
// make a guest overflow that would fit otherwise, so with less room there is no report.
#define REPORT_STACK_SIZE ((uintptr_t)32 * KIB)

// With a fixed interval, the samples could keep falling on the same place of a long cycle.
static int32_t next_interval(void)
{
    static _Thread_local uint32_t random;
    random = random * 1664525 + 1013904223;
    return WORK_PER_REPORT / 2 + (int32_t)((uint64_t)random * WORK_PER_REPORT >> 32);
}

static pthread_key_t copy_key;
static bool has_copy_key;

static void make_copy_key(void)
{
    has_copy_key = pthread_key_create(&copy_key, free) == 0;
}

// A thread has one copy at a time, since a loop entry reads it before doing anything else. Returns
// null if there is no memory, and the baseline code then carries on.
static struct hand_over *allocate_copy(uint32_t frame_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_copy_key);
    if (!has_copy_key)
        return NULL;
    struct hand_over *copy = malloc(sizeof *copy + frame_size);
    void *previous = pthread_getspecific(copy_key);
    if (!copy || pthread_setspecific(copy_key, copy) != 0) {
        free(copy);
        return NULL;
    }
    free(previous);
    return copy;
}

// Returns how many reports this call has made, with this one.
static uint32_t count_report(uint8_t *frame, uint32_t frame_size)
{
    uint32_t *count = (uint32_t *)(frame + frame_size) - 1;
    return ++*count;
}

const void *heat_report(uint64_t place, uint32_t frame_size,
                        const struct saved_registers *registers, uint8_t *frame)
{
    uint32_t function = (uint32_t)place, block = (uint32_t)(place >> 32);
    current_thread->state.work_left = next_interval();
    if ((uintptr_t)frame < current_thread->native_limit + REPORT_STACK_SIZE)
        return NULL;
    const void *loop_entry =
        jit_note_heat(function, block, block != 0 ? count_report(frame, frame_size) : 1);
    struct hand_over *copy = loop_entry ? allocate_copy(frame_size) : NULL;
    if (!copy)
        return NULL;
    copy->registers = *registers;
    memcpy(copy->frame, frame, frame_size);
    current_thread->state.hand_over = (uintptr_t)copy;
    return loop_entry;
}

// Operations: the Pepper functions whose first parameter is a resource and whose last is a
// completion callback, which is told the result.
//
//     static PEPPER_OPERATION(set_length, struct file_io *file, int64_t length)
//
// The callback is left out of the list, and every other parameter must be in it. The body runs only
// if the resource and the callback are good, and returns a pp_result or a count. That goes to the
// callback, by way of the loop of the thread that called. A caller that gave no callback gets it
// as the function's result.
//
// The body also has a parameter named `completion`. If it cannot finish at once, it keeps that with
// completion_defer and returns PP_PENDING. Meanwhile the module's other calls and callbacks go on.
#pragma once

#include "irt/pepper/function.h"

struct completion;

// Promises a call of completion_finish. Until then, the resource lives and the module is not idle.
void completion_defer(struct completion *completion);

bool completion_is_deferred(const struct completion *completion);

// Any thread can call this, once, with the lock.
void completion_finish(struct completion *completion, int32_t result);

// For work that can take long, such as waiting for a disk. Defers the completion, and finishes it
// with the result of work(object), which runs on the background thread without the lock. The object
// is held until then. Returns what the operation should return.
int32_t complete_in_background(struct completion *completion, int32_t (*work)(void *object),
                               void *object);

// While this is set, an operation that would block the calling thread is refused.
extern _Thread_local bool handling_blocking_message;

#define PEPPER_OPERATION(name, resource, ...)                                                      \
    irt_function name;                                                                             \
    static inline int32_t name##_body(struct completion *completion,                               \
                                      resource __VA_OPT__(, ) __VA_ARGS__);                        \
    union guest_slot name(const union guest_slot *slots)                                           \
    {                                                                                              \
        HOLD_LOCK;                                                                                 \
        size_t callback_slot = PARAMETER_COUNT(resource, __VA_ARGS__);                             \
        struct completion *completion =                                                            \
            completion_new(PEPPER_SLOT_AS(slots[0], resource), slots[callback_slot].i32);          \
        int32_t result = completion_check(completion);                                             \
        if (result == PP_OK)                                                                       \
            result =                                                                               \
                name##_body(completion, EACH_SLOT(PEPPER_SLOT_AS, slots, resource, __VA_ARGS__));  \
        return slot_signed_i32(completion_return(completion, result));                             \
    }                                                                                              \
    static inline int32_t name##_body(__attribute__((unused)) struct completion *completion,       \
                                      resource __VA_OPT__(, ) __VA_ARGS__)

// The parts of PEPPER_OPERATION follow.

#define ONE_BYTE(slot, parameter) 0
#define PARAMETER_COUNT(...) sizeof((char[]){EACH_SLOT(ONE_BYTE, , __VA_ARGS__)})

struct completion *completion_new(void *resource_or_null, guest_address callback);
// PP_OK if the operation should run, or else its result.
int32_t completion_check(struct completion *completion);
// Gives up the reference from completion_new, and returns what the guest's call returns.
int32_t completion_return(struct completion *completion, int32_t result);

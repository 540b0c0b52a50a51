// Message loops, and the completion callbacks that run on them.
#pragma once

#include "irt/pepper/var.h"

struct loop;

struct task {
    void (*run)(const struct task *task);
    void *object;       // a reference, or null
    struct value value; // a reference
    struct pp_callback callback;
    int32_t result;
    uint32_t generation;
    int64_t due;       // set by loop_post
    uint64_t sequence; // likewise
};

extern const struct object_class loop_class;

// Makes the calling thread the main one.
void loops_start(void);
struct loop *main_loop(void);
_Noreturn void run_main_loop(void);

// Takes the task's references. False if the loop has been destroyed.
bool loop_post(struct loop *loop, struct task task, int64_t delay_in_milliseconds);

// Whether the calling thread is in a handler of blocking messages, where no call may block.
extern _Thread_local bool handling_blocking_message;

// Calls a guest function with the lock released.
#define CALL_UNLOCKED(pointer, ...)                                                                \
    call_unlocked(pointer, (const union guest_slot[]){__VA_ARGS__},                                \
                  sizeof((const union guest_slot[]){__VA_ARGS__}) / sizeof(union guest_slot))
uint32_t call_unlocked(uint32_t pointer, const union guest_slot *arguments, uint32_t count);

// The body of a function whose first argument is a resource and whose last is a callback. Nothing
// here waits on more than a local file, so the operation runs at once; its result is returned to
// a caller that blocks, and else goes to the callback by way of the caller's loop.
typedef int32_t operation(void *resource, const union guest_slot *arguments);
union guest_slot complete(operation *perform, const struct object_class *class,
                          const union guest_slot *arguments, size_t callback_index);

// Defines OPERATION_call, for an interface's table.
#define ASYNCHRONOUS(operation, class, callback_index)                                             \
    static union guest_slot operation##_call(const union guest_slot *arguments)                    \
    {                                                                                              \
        return complete(operation, &(class), arguments, callback_index);                           \
    }

// Message loops. A loop is a queue of tasks, which one thread runs in the order that they fall due.
// The main thread always has one, and the module can give one to any other thread.
#pragma once

#include "irt/idle.h"
#include "irt/pepper/var.h"

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

struct loop;

// The fields from `object` to `result` mean whatever `run` takes them to mean.
struct task {
    void (*run)(const struct task *task);
    void *object;       // a reference, or null
    struct value value; // a reference
    struct pp_callback callback;
    int32_t result;
    int64_t due;       // set by loop_post
    uint64_t sequence; // set by loop_post, to keep tasks that are due together in order
};

// Makes the calling thread the main one.
void loops_start(void);
_Noreturn void run_main_loop(void);
struct loop *main_loop(void);
struct loop *loop_of_this_thread(void); // null if it has none

// A loop on a thread that is not the guest's, so its tasks must not call the guest. The first call
// starts the thread. Null if that fails.
struct loop *background_loop(void);

// Takes the task's references. False if the loop has been destroyed.
bool loop_post(struct loop *loop, struct task task, int64_t delay_in_milliseconds);
// The same, for a time on the guest's CLOCK_MONOTONIC.
bool loop_post_at(struct loop *loop, struct task task, int64_t due);

// When its next task is due, or NO_DEADLINE.
int64_t loop_next_due(const struct loop *loop);

// Sleeps for under a second of real time, with the lock released. The thread still counts as
// running, so virtual time stands still.
void sleep_unlocked(int64_t nanoseconds);

// Calls a guest function with the lock released.
#define CALL_UNLOCKED(function, ...)                                                               \
    call_unlocked(function, (const union guest_slot[]){__VA_ARGS__},                               \
                  sizeof((const union guest_slot[]){__VA_ARGS__}) / sizeof(union guest_slot))
uint32_t call_unlocked(pp_function function, const union guest_slot *arguments, uint32_t count);

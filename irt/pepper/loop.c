// PPB_Core and PPB_MessageLoop.
#include "irt/pepper/loop.h"

#include "irt/pepper/function.h"
#include "sandbox/guest_clock.h"
#include "sandbox/threads.h"

#include <assert.h>
#include <poll.h>
#include <stdatomic.h>

#define LONGEST_DELAY INT64_C(1000000000000) // in milliseconds: over thirty years

// A module may wait for something by posting itself task after task: see guest_clock_note_turns.
#define TURNS_IN_A_TASK 100

struct loop {
    struct object object;
    struct task *tasks; // a binary heap, with the next to run first
    size_t count, capacity;
    _Atomic uint32_t posts; // its thread waits on this
    uint32_t depth;         // of calls to Run
    bool attached, waiting, quitting, destroy_after_quit, destroyed;
};

static struct loop *the_main_loop;
static _Thread_local struct loop *current_loop;

static bool runs_before(const struct task *first, const struct task *second)
{
    if (first->due != second->due)
        return first->due < second->due;
    return first->sequence < second->sequence;
}

static void push_task(struct loop *loop, struct task task)
{
    loop->tasks = record_make_room(loop->tasks, loop->count, &loop->capacity, sizeof task);
    size_t index = loop->count++;
    while (index > 0) {
        size_t parent = (index - 1) / 2;
        if (!runs_before(&task, &loop->tasks[parent]))
            break;
        loop->tasks[index] = loop->tasks[parent];
        index = parent;
    }
    loop->tasks[index] = task;
}

static struct task pop_task(struct loop *loop)
{
    assert(loop->count > 0);
    struct task *tasks = loop->tasks;
    struct task first = tasks[0], last = tasks[--loop->count];
    size_t index = 0;
    for (size_t child = 1; child < loop->count; child = 2 * index + 1) {
        if (child + 1 < loop->count && runs_before(&tasks[child + 1], &tasks[child]))
            child++;
        if (!runs_before(&tasks[child], &last))
            break;
        tasks[index] = tasks[child];
        index = child;
    }
    tasks[index] = last;
    return first;
}

static void release_task(const struct task *task)
{
    object_release(task->object);
    value_release(task->value);
}

static void destroy_loop(void *object)
{
    struct loop *loop = object;
    loop->destroyed = true;
    while (loop->count)
        release_task(&loop->tasks[--loop->count]);
    record_free(loop->tasks);
    loop->tasks = NULL;
}

const struct object_class loop_class = {.size = sizeof(struct loop), .destroy = destroy_loop};

bool loop_post_at(struct loop *loop, struct task task, int64_t due)
{
    static uint64_t sequence;
    if (loop->destroyed) {
        release_task(&task);
        return false;
    }
    task.due = due;
    task.sequence = sequence++;
    push_task(loop, task);
    if (loop->waiting) {
        loop->waiting = false;
        loop->posts++;
        wake_waiters(&loop->posts, 1);
    }
    return true;
}

bool loop_post(struct loop *loop, struct task task, int64_t delay_in_milliseconds)
{
    int64_t delay = delay_in_milliseconds < LONGEST_DELAY ? delay_in_milliseconds : LONGEST_DELAY;
    int64_t now = guest_clock_now(CLOCK_MONOTONIC);
    return loop_post_at(loop, task, now + (delay > 0 ? delay * NANOSECONDS_PER_MILLISECOND : 0));
}

int64_t loop_next_due(const struct loop *loop)
{
    return loop->count ? loop->tasks[0].due : NO_DEADLINE;
}

void sleep_unlocked(int64_t nanoseconds)
{
    pepper_unlock();
    ppoll(NULL, 0, &(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
    pepper_lock();
}

// Queued work keeps the run alive, however far off it is due. So a loop that has any never waits
// for as long as IDLE_HORIZON.
static void wait_for_work(struct loop *loop, int64_t now)
{
    int64_t deadline = NO_DEADLINE;
    if (loop->count) {
        deadline = now + IDLE_HORIZON / 2;
        if (loop->tasks[0].due < deadline)
            deadline = loop->tasks[0].due;
    }
    uint32_t posts = loop->posts;
    loop->waiting = true;
    pepper_unlock();
    wait_in_guest_time(&loop->posts, posts, CLOCK_MONOTONIC, deadline);
    pepper_lock();
    loop->waiting = false;
}

static void run_task(struct task task)
{
    if (current_thread) {
        uint32_t mark = guest_stack_mark();
        task.run(&task);
        guest_stack_release(mark); // frees the arguments that the task passed to the guest
    } else {
        task.run(&task);
    }
    release_task(&task);
}

// As in Chrome, a loop that was told to quit first runs all the work that is due.
static void run_loop(struct loop *loop)
{
    bool outer_quitting = loop->quitting;
    loop->quitting = false;
    loop->depth++;
    for (;;) {
        int64_t now = guest_clock_now(CLOCK_MONOTONIC);
        if (loop->count && loop->tasks[0].due <= now)
            run_task(pop_task(loop));
        else if (loop->quitting)
            break;
        else
            wait_for_work(loop, now);
    }
    loop->depth--;
    loop->quitting = outer_quitting;
}

void loops_start(void)
{
    the_main_loop = object_new(&loop_class);
    the_main_loop->attached = true;
    current_loop = the_main_loop;
}

void run_main_loop(void)
{
    for (;;)
        run_loop(the_main_loop);
}

struct loop *main_loop(void)
{
    return the_main_loop;
}

struct loop *loop_of_this_thread(void)
{
    return current_loop;
}

static void *run_in_background(void *loop)
{
    HOLD_LOCK;
    run_loop(loop);
    return NULL;
}

// It is not an object, so it has no id by which a guest could post to it or end it.
struct loop *background_loop(void)
{
    static struct loop loop;
    if (!loop.attached)
        loop.attached = thread_start_helper(run_in_background, &loop);
    return loop.attached ? &loop : NULL;
}

uint32_t call_unlocked(pp_function function, const union guest_slot *arguments, uint32_t count)
{
    pepper_unlock();
    union guest_slot result = guest_call(function, arguments, count);
    pepper_lock();
    return result.i32;
}

static void run_callback(const struct task *task)
{
    guest_clock_note_turns(TURNS_IN_A_TASK);
    CALL_UNLOCKED(task->callback.function, slot_i32(task->callback.user_data),
                  slot_signed_i32(task->result));
}

static PEPPER_FUNCTION(void, add_reference, struct object *resource)
{
    object_share(resource);
}

static PEPPER_FUNCTION(void, release, struct object *resource)
{
    object_release_for_guest(resource);
    if (resource && resource->guest_references == 0 && resource->class->abandon)
        resource->class->abandon(resource);
}

static IRT_FUNCTION(double, get_time)
{
    return (double)guest_clock_read(CLOCK_REALTIME) / NANOSECONDS_PER_SECOND;
}

static IRT_FUNCTION(double, get_time_ticks)
{
    return (double)guest_clock_read(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND;
}

static PEPPER_FUNCTION(void, call_on_main_thread, int32_t delay_in_milliseconds,
                       struct pp_callback callback, int32_t result)
{
    struct task task = {.run = run_callback, .callback = callback, .result = result};
    if (callback.function)
        loop_post(the_main_loop, task, delay_in_milliseconds);
}

static IRT_FUNCTION(bool, is_main_thread)
{
    return current_loop == the_main_loop;
}

static PEPPER_FUNCTION(pp_resource, create, pp_instance instance)
{
    return resource_create(instance, &loop_class);
}

static PEPPER_FUNCTION(pp_resource, get_for_main_thread)
{
    return object_share(the_main_loop);
}

static PEPPER_FUNCTION(pp_resource, get_current)
{
    return object_share(current_loop);
}

static PEPPER_FUNCTION(int32_t, attach, struct loop *loop)
{
    if (!loop)
        return PP_BAD_RESOURCE;
    if (current_loop || loop->attached)
        return PP_IN_PROGRESS;
    loop->attached = true;
    current_loop = object_hold(loop);
    return PP_OK;
}

static PEPPER_FUNCTION(int32_t, run, struct loop *loop)
{
    if (!loop)
        return PP_BAD_RESOURCE;
    if (loop != current_loop)
        return PP_WRONG_THREAD;
    if (loop == the_main_loop)
        return PP_IN_PROGRESS;
    run_loop(loop);
    if (loop->destroy_after_quit && loop->depth == 0) {
        destroy_loop(loop);
        current_loop = NULL;
        object_release(loop);
    }
    return PP_OK;
}

static PEPPER_FUNCTION(int32_t, post_work, struct loop *loop, struct pp_callback callback,
                       int64_t delay_in_milliseconds)
{
    if (!loop)
        return PP_BAD_RESOURCE;
    if (!callback.function)
        return PP_BAD_ARGUMENT;
    struct task task = {.run = run_callback, .callback = callback, .result = PP_OK};
    return loop_post(loop, task, delay_in_milliseconds) ? PP_OK : PP_FAILED;
}

static void quit(const struct task *task)
{
    (void)task;
    current_loop->quitting = true;
}

static PEPPER_FUNCTION(int32_t, post_quit, struct loop *loop, bool should_destroy)
{
    if (!loop)
        return PP_BAD_RESOURCE;
    if (loop == the_main_loop)
        return PP_WRONG_THREAD;
    if (should_destroy)
        loop->destroy_after_quit = true;
    if (loop == current_loop && loop->depth > 0)
        loop->quitting = true;
    else
        loop_post(loop, (struct task){.run = quit}, 0);
    return PP_OK;
}

static irt_function *const core[] = {add_reference,       release,       get_time, get_time_ticks,
                                     call_on_main_thread, is_main_thread};
static irt_function *const message_loop[] = {create, get_for_main_thread, get_current, attach,
                                             run,    post_work,           post_quit};

const struct irt_interface pepper_core[] = {
    {"PPB_Core;1.0", core, COUNT_OF(core)},
    {"PPB_MessageLoop;1.0", message_loop, COUNT_OF(message_loop)},
    {0},
};

// PPB_Core and PPB_MessageLoop.
#include "irt/pepper/loop.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/lifetime.h"
#include "irt/pepper/output.h"
#include "sandbox/waits.h"

#include <stdatomic.h>

#define LONGEST_DELAY INT64_C(1000000000000) // in milliseconds: over thirty years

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
_Thread_local bool handling_blocking_message;

static bool runs_before(const struct task *first, const struct task *second)
{
    return first->due != second->due ? first->due < second->due
                                     : first->sequence < second->sequence;
}

static void push_task(struct loop *loop, struct task task)
{
    loop->tasks = record_make_room(loop->tasks, loop->count, &loop->capacity, sizeof task);
    size_t index = loop->count++;
    for (; index && runs_before(&task, &loop->tasks[(index - 1) / 2]); index = (index - 1) / 2)
        loop->tasks[index] = loop->tasks[(index - 1) / 2];
    loop->tasks[index] = task;
}

static struct task pop_task(struct loop *loop)
{
    struct task *tasks = loop->tasks;
    struct task first = tasks[0], last = tasks[--loop->count];
    size_t index = 0;
    for (size_t child; (child = 2 * index + 1) < loop->count; index = child) {
        if (child + 1 < loop->count && runs_before(&tasks[child + 1], &tasks[child]))
            child++;
        if (!runs_before(&tasks[child], &last))
            break;
        tasks[index] = tasks[child];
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

bool loop_post(struct loop *loop, struct task task, int64_t delay_in_milliseconds)
{
    static uint64_t sequence;
    if (loop->destroyed) {
        release_task(&task);
        return false;
    }
    int64_t delay = delay_in_milliseconds < LONGEST_DELAY ? delay_in_milliseconds : LONGEST_DELAY;
    task.due = clock_now(CLOCK_MONOTONIC) + (delay > 0 ? delay * NANOSECONDS_PER_MILLISECOND : 0);
    task.sequence = sequence++;
    push_task(loop, task);
    if (loop->waiting) {
        loop->waiting = false;
        loop->posts++;
        wake_waiters(&loop->posts, 1);
    }
    return true;
}

// Queued work keeps the run alive however far off it is, so the deadline stays within the horizon.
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
    wait_on(&loop->posts, posts, CLOCK_MONOTONIC, deadline);
    pepper_lock();
    loop->waiting = false;
}

// As in Chrome, a loop that was told to quit first runs all the work that is due.
static void run_loop(struct loop *loop)
{
    bool outer_quitting = loop->quitting;
    loop->quitting = false;
    loop->depth++;
    for (;;) {
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (loop->count && loop->tasks[0].due <= now) {
            struct task task = pop_task(loop);
            uint32_t mark = guest_stack_mark();
            task.run(&task);
            guest_stack_release(mark);
            release_task(&task);
        } else if (loop->quitting) {
            break;
        } else {
            wait_for_work(loop, now);
        }
    }
    loop->depth--;
    loop->quitting = outer_quitting;
}

void loops_start(void)
{
    current_loop = the_main_loop = object_new(&loop_class);
    the_main_loop->attached = true;
}

struct loop *main_loop(void)
{
    return the_main_loop;
}

void run_main_loop(void)
{
    for (;;)
        run_loop(the_main_loop);
}

uint32_t call_unlocked(uint32_t pointer, const union guest_slot *arguments, uint32_t count)
{
    pepper_unlock();
    union guest_slot result = guest_call(pointer, arguments, count);
    pepper_lock();
    return result.i32;
}

static void run_callback(const struct task *task)
{
    int32_t result = task->result;
    struct object *resource = task->object;
    if (resource && result >= 0)
        resource->pending--;
    if (resource && resource->generation != task->generation)
        result = PP_ABORTED;
    CALL_UNLOCKED(task->callback.function, slot_i32(task->callback.user_data), slot_result(result));
}

static struct task callback_task(uint32_t address, int32_t result)
{
    struct task task = {.run = run_callback, .result = result};
    copy_from_guest(address, &task.callback, sizeof task.callback);
    return task;
}

static int32_t check_callback(struct pp_callback callback)
{
    if (callback.function)
        return current_loop && !current_loop->destroyed ? PP_OK : PP_NO_MESSAGE_LOOP;
    if (current_loop == the_main_loop)
        return PP_BLOCKS_MAIN_THREAD;
    return handling_blocking_message ? PP_WOULD_BLOCK_THREAD : PP_OK;
}

union guest_slot complete(operation *perform, const struct object_class *class,
                          const union guest_slot *arguments, size_t callback_index)
{
    HOLD_LOCK;
    struct task task = callback_task(arguments[callback_index].i32, PP_BAD_RESOURCE);
    int32_t refusal = check_callback(task.callback);
    struct object *resource = object_find(arguments[0].i32, class);
    if (refusal == PP_NO_MESSAGE_LOOP && !(task.callback.flags & PP_CALLBACK_OPTIONAL))
        notice("a callback will never run: the thread that gave it has no message loop");
    if (refusal)
        return slot_result(resource ? refusal : PP_BAD_RESOURCE);
    if (resource) {
        task.object = object_hold(resource);
        task.generation = resource->generation;
        task.result = perform(resource, arguments);
    }
    if (!task.callback.function ||
        (task.callback.flags & PP_CALLBACK_OPTIONAL && task.result < 0)) {
        release_task(&task);
        return slot_result(task.result);
    }
    if (!current_loop) { // the operation called the guest, which destroyed it
        release_task(&task);
        return slot_result(PP_NO_MESSAGE_LOOP);
    }
    if (resource && task.result >= 0)
        resource->pending++;
    loop_post(current_loop, task, 0);
    return slot_result(PP_PENDING);
}

// (resource)
static union guest_slot add_reference(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct object *resource = resource_find(arguments[0].i32);
    if (resource)
        object_share(resource);
    return NO_RESULT;
}

// (resource)
static union guest_slot release(const union guest_slot *arguments)
{
    HOLD_LOCK;
    object_release_for_guest(resource_find(arguments[0].i32));
    return NO_RESULT;
}

static union guest_slot get_time(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_f64((double)clock_now(CLOCK_REALTIME) / NANOSECONDS_PER_SECOND);
}

static union guest_slot get_time_ticks(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_f64((double)clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND);
}

// (delay in milliseconds, *callback, result)
static union guest_slot call_on_main_thread(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct task task = callback_task(arguments[1].i32, (int32_t)arguments[2].i32);
    if (task.callback.function)
        loop_post(the_main_loop, task, (int32_t)arguments[0].i32);
    return NO_RESULT;
}

static union guest_slot is_main_thread(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_i32(current_loop == the_main_loop);
}

// (instance)
static union guest_slot create(const union guest_slot *arguments)
{
    HOLD_LOCK;
    return object_give(arguments[0].i32 == THE_INSTANCE ? object_new(&loop_class) : NULL);
}

static union guest_slot get_for_main_thread(const union guest_slot *arguments)
{
    (void)arguments;
    HOLD_LOCK;
    return slot_i32(object_share(the_main_loop));
}

static union guest_slot get_current(const union guest_slot *arguments)
{
    (void)arguments;
    HOLD_LOCK;
    return slot_i32(current_loop ? object_share(current_loop) : 0);
}

// (loop)
static union guest_slot attach(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct loop *loop = object_find(arguments[0].i32, &loop_class);
    if (!loop)
        return slot_result(PP_BAD_RESOURCE);
    if (current_loop || loop->attached)
        return slot_result(PP_IN_PROGRESS);
    loop->attached = true;
    current_loop = object_hold(loop);
    return slot_result(PP_OK);
}

// (loop)
static union guest_slot run(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct loop *loop = object_find(arguments[0].i32, &loop_class);
    if (!loop)
        return slot_result(PP_BAD_RESOURCE);
    if (loop != current_loop)
        return slot_result(PP_WRONG_THREAD);
    if (loop == the_main_loop)
        return slot_result(PP_IN_PROGRESS);
    run_loop(loop);
    if (loop->destroy_after_quit && !loop->depth) {
        destroy_loop(loop);
        current_loop = NULL;
        object_release(loop);
    }
    return slot_result(PP_OK);
}

// (loop, *callback, i64 delay in milliseconds)
static union guest_slot post_work(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct loop *loop = object_find(arguments[0].i32, &loop_class);
    struct task task = callback_task(arguments[1].i32, PP_OK);
    if (!loop)
        return slot_result(PP_BAD_RESOURCE);
    if (!task.callback.function)
        return slot_result(PP_BAD_ARGUMENT);
    return slot_result(loop_post(loop, task, (int64_t)arguments[2].i64) ? PP_OK : PP_FAILED);
}

static void quit(const struct task *task)
{
    (void)task;
    current_loop->quitting = true;
}

// (loop, whether to destroy it)
static union guest_slot post_quit(const union guest_slot *arguments)
{
    HOLD_LOCK;
    struct loop *loop = object_find(arguments[0].i32, &loop_class);
    if (!loop)
        return slot_result(PP_BAD_RESOURCE);
    if (loop == the_main_loop)
        return slot_result(PP_WRONG_THREAD);
    if (arguments[1].i32)
        loop->destroy_after_quit = true;
    if (loop == current_loop && loop->depth)
        loop->quitting = true;
    else
        loop_post(loop, (struct task){.run = quit}, 0);
    return slot_result(PP_OK);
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

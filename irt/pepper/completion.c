#include "irt/pepper/completion.h"

#include "irt/pepper/loop.h"
#include "irt/pepper/output.h"

#include <assert.h>

struct completion {
    struct object object;
    struct object *resource; // a reference; null if the guest named a bad one
    uint32_t generation;     // the resource's, when the operation began
    struct loop *loop;       // a reference to the caller's, if it has one
    struct pp_callback callback;
    bool is_refused; // the callback cannot be used, so the call fails at once
    bool is_pending; // it is counted in resource->pending
    bool is_deferred;
    _Atomic uint32_t is_finished; // a caller that blocks waits on this
    int32_t result;
    int32_t (*work)(void *object); // for complete_in_background
    void *work_object;             // a reference, or null
};

_Thread_local bool handling_blocking_message;

static void begin_pending(struct completion *completion)
{
    completion->is_pending = true;
    completion->resource->pending++;
}

static void end_pending(struct completion *completion)
{
    if (!completion->is_pending)
        return;
    assert(completion->resource && completion->resource->pending > 0);
    completion->resource->pending--;
    completion->is_pending = false;
}

static void destroy_completion(void *object)
{
    struct completion *completion = object;
    end_pending(completion);
    object_release(completion->resource);
    object_release(completion->loop);
    object_release(completion->work_object);
}

static const struct object_class completion_class = {.size = sizeof(struct completion),
                                                     .destroy = destroy_completion};

struct completion *completion_new(void *resource_or_null, guest_address callback)
{
    struct completion *completion = object_new(&completion_class);
    copy_from_guest(callback, &completion->callback, sizeof completion->callback);
    completion->loop = object_hold(loop_of_this_thread());
    completion->resource = object_hold(resource_or_null);
    if (completion->resource)
        completion->generation = completion->resource->generation;
    return completion;
}

static int32_t check_callback(const struct completion *completion)
{
    if (completion->callback.function)
        return completion->loop ? PP_OK : PP_NO_MESSAGE_LOOP;
    if (completion->loop == main_loop())
        return PP_BLOCKS_MAIN_THREAD;
    return handling_blocking_message ? PP_WOULD_BLOCK_THREAD : PP_OK;
}

int32_t completion_check(struct completion *completion)
{
    int32_t refusal = check_callback(completion);
    completion->is_refused = refusal != PP_OK;
    if (refusal == PP_NO_MESSAGE_LOOP && !(completion->callback.flags & PP_CALLBACK_OPTIONAL))
        notice("a callback will never run: the thread that gave it has no message loop");
    return completion->resource ? refusal : PP_BAD_RESOURCE;
}

static void run_callback(const struct task *task)
{
    struct completion *completion = task->object;
    const struct object *resource = completion->resource;
    bool is_aborted = resource && resource->generation != completion->generation;
    end_pending(completion);
    CALL_UNLOCKED(completion->callback.function, slot_i32(completion->callback.user_data),
                  slot_signed_i32(is_aborted ? PP_ABORTED : completion->result));
}

// False if the guest has destroyed the loop since the operation began.
static bool post_callback(struct completion *completion)
{
    struct task task = {.run = run_callback, .object = object_hold(completion)};
    return loop_post(completion->loop, task, 0);
}

static int32_t wait_for_result(struct completion *completion)
{
    pepper_unlock();
    while (!completion->is_finished)
        wait_on(&completion->is_finished, false, CLOCK_MONOTONIC, NO_DEADLINE);
    pepper_lock();
    end_pending(completion);
    return completion->result;
}

static int32_t result_for_caller(struct completion *completion, int32_t result)
{
    assert(completion->is_deferred == (result == PP_PENDING));
    bool caller_blocks = !completion->callback.function;
    if (completion->is_deferred)
        return caller_blocks ? wait_for_result(completion) : PP_PENDING;
    bool is_optional = completion->callback.flags & PP_CALLBACK_OPTIONAL;
    if (completion->is_refused || caller_blocks || (is_optional && result < 0))
        return result;
    completion->result = result;
    if (result >= 0)
        begin_pending(completion);
    return post_callback(completion) ? PP_PENDING : PP_NO_MESSAGE_LOOP;
}

int32_t completion_return(struct completion *completion, int32_t result)
{
    int32_t returned = result_for_caller(completion, result);
    object_release(completion);
    return returned;
}

// An unfinished operation counts as a running thread, so the run cannot end as idle before it.
void completion_defer(struct completion *completion)
{
    assert(!completion->is_deferred);
    completion->is_deferred = true;
    object_hold(completion);
    begin_pending(completion);
    waits_count_running();
}

bool completion_is_deferred(const struct completion *completion)
{
    return completion->is_deferred;
}

void completion_finish(struct completion *completion, int32_t result)
{
    assert(completion->is_deferred && !completion->is_finished && result != PP_PENDING);
    completion->result = result;
    completion->is_finished = true;
    if (completion->callback.function)
        post_callback(completion);
    else
        wake_waiters(&completion->is_finished, 1);
    waits_count_stopped(); // only now, when the thread that was woken counts as running
    object_release(completion);
}

static void run_work(const struct task *task)
{
    struct completion *completion = task->object;
    pepper_unlock();
    int32_t result = completion->work(completion->work_object);
    pepper_lock();
    completion_finish(completion, result);
}

int32_t complete_in_background(struct completion *completion, int32_t (*work)(void *object),
                               void *object)
{
    struct loop *loop = background_loop();
    if (!loop)
        return PP_NO_MEMORY;
    completion->work = work;
    completion->work_object = object_hold(object);
    completion_defer(completion);
    loop_post(loop, (struct task){.run = run_work, .object = object_hold(completion)}, 0);
    return PP_PENDING;
}

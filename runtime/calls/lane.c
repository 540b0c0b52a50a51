// Conversations with the sandbox. A deadline that passes ends the instance, since nothing can bring
// a guest back to a known state from the middle of a call.
#include "runtime/calls/calls.h"

#include "runtime/clock.h"
#include "runtime/instance/instance.h"
#include "runtime/memory_file.h"

#include <sys/mman.h>

#define REGION_LIMIT (3 * GIB) // in all

bool calls_open(pnacl_instance *instance, const pnacl_instance_options *options,
                struct failure *failure)
{
    struct calls *calls = &instance->calls;
    calls->is_enabled = !options->no_calls;
    calls->region_room =
        options->memory && options->memory < REGION_LIMIT ? options->memory : REGION_LIMIT;
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++) {
        lane->instance = instance;
        lane->offer = -1;
        lane->deadline = INFINITY;
        pthread_mutex_init(&lane->lock, NULL);
    }
    return host_functions_import(calls, options, failure);
}

// The sandbox is dead or dying, and the monitor is about to say why. Returns false.
static bool report_ending(pnacl_instance *instance, const char *remark, struct failure *failure)
{
    pthread_mutex_lock(&instance->lock);
    while (!instance->calls.is_closed)
        pthread_cond_wait(&instance->changed, &instance->lock);
    pthread_mutex_unlock(&instance->lock);
    failure->kind = PNACL_ERROR_ENDED;
    return FAIL(&failure->error, "the instance has ended%s: %s", remark,
                instance->last_words.message);
}

static bool end_instance(struct lane *lane, enum verdict verdict, struct failure *failure)
{
    instance_end(lane->instance, verdict);
    return report_ending(lane->instance, "", failure);
}

bool lane_reject(struct lane *lane, struct failure *failure)
{
    return end_instance(lane, VERDICT_BAD_MESSAGE, failure);
}

static bool is_late(const struct lane *lane)
{
    return !isinf(lane->deadline) && seconds_now() >= lane->deadline;
}

static bool receive(struct lane *lane, struct call_message *message, struct failure *failure)
{
    struct call_mailbox *mailbox = lane->mailbox;
    const _Atomic bool *is_closed = &lane->instance->calls.is_closed;
    bool has_turn = lane->instance->module->processors > 1 && mailbox_spin(mailbox, CALL_HOST);
    while (!has_turn && !*is_closed) {
        if (is_late(lane))
            return end_instance(lane, VERDICT_CALL_DEADLINE, failure);
        bool is_bounded = !isinf(lane->deadline); // a timer costs a tenth of a round trip
        struct timespec pause =
            is_bounded ? clock_time_until(lane->deadline) : (struct timespec){0};
        has_turn = mailbox_sleep(mailbox, CALL_HOST, is_closed, is_bounded ? &pause : NULL);
    }
    mailbox_read(mailbox, message);
    return !*is_closed || report_ending(lane->instance, "", failure);
}

static bool reserve_for_sandbox(struct lane *lane, struct call_message *message,
                                struct failure *failure)
{
    // A shallower scratch holds the arguments of a call that is still running.
    if (message->number != lane->depth)
        return lane_reject(lane, failure);
    bool reserved = region_reserve(lane, lane->depth, message->words[0], failure);
    *message = (struct call_message){.kind = CALL_RETURN, .number = reserved ? 0 : ENOMEM};
    return reserved || failure->kind != PNACL_ERROR_ENDED;
}

static bool answer(struct lane *lane, struct call_message *message, struct failure *failure)
{
    if (is_late(lane))
        return end_instance(lane, VERDICT_CALL_DEADLINE, failure);
    bool answered = true;
    switch (message->kind) {
    case CALL_FIND: host_function_find(lane, message); break;
    case CALL_INVOKE: answered = host_function_invoke(lane, message, failure); break;
    case CALL_RESERVE: answered = reserve_for_sandbox(lane, message, failure); break;
    default: return lane_reject(lane, failure);
    }
    if (answered)
        mailbox_send(lane->mailbox, CALL_HOST, message);
    return answered;
}

bool lane_ask(struct lane *lane, struct call_message *message, struct failure *failure)
{
    bool may_nest = message->kind == CALL_INVOKE || message->kind == CALL_INVOKE_FOR_STRING;
    mailbox_send(lane->mailbox, CALL_HOST, message);
    while (receive(lane, message, failure)) {
        if (message->kind == CALL_RETURN)
            return true;
        if (!(may_nest ? answer(lane, message, failure) : lane_reject(lane, failure)))
            break;
    }
    return false;
}

static void *serve_outward_lane(void *argument)
{
    struct lane *lane = argument;
    struct failure failure = {0};
    struct call_message message;
    lane->owner = pthread_self();
    while (receive(lane, &message, &failure) && answer(lane, &message, &failure))
        continue;
    return NULL;
}

static int connect_lane(pnacl_instance *instance, enum call_connection number, int *descriptor)
{
    struct calls *calls = &instance->calls;
    struct lane *lane = &calls->lanes[number];
    if (lane->mailbox)
        return EBUSY;
    struct call_mailbox *mailbox = memory_file_share("pnacl-calls", sizeof *mailbox, descriptor);
    if (!mailbox)
        return errno;
    mailbox->turn = number == CALL_LANE_INWARD ? CALL_HOST : CALL_SANDBOX;
    pthread_mutex_lock(&instance->lock);
    lane->mailbox = mailbox;
    pthread_mutex_unlock(&instance->lock);
    pthread_cond_broadcast(&instance->changed);
    if (number == CALL_LANE_INWARD)
        return 0;
    struct error ignored;
    calls->has_server = thread_start(&calls->server, serve_outward_lane, lane, &ignored);
    if (!calls->has_server)
        instance_end(instance, VERDICT_HOST_FAILED);
    return 0;
}

int calls_connect(pnacl_instance *instance, uint32_t connection, int *descriptor)
{
    if (!instance->calls.is_enabled || connection >= CALL_REGION + CALL_LANE_COUNT)
        return ENOSYS;
    if (connection < CALL_LANE_COUNT)
        return connect_lane(instance, connection, descriptor);
    *descriptor = atomic_exchange(&instance->calls.lanes[connection - CALL_REGION].offer, -1);
    return *descriptor < 0 ? ENOENT : 0;
}

void calls_close(pnacl_instance *instance)
{
    struct calls *calls = &instance->calls;
    pthread_mutex_lock(&instance->lock);
    calls->is_closed = true;
    pthread_mutex_unlock(&instance->lock);
    pthread_cond_broadcast(&instance->changed);
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++)
        if (lane->mailbox)
            mailbox_interrupt(lane->mailbox, CALL_HOST);
}

void calls_free(pnacl_instance *instance)
{
    struct calls *calls = &instance->calls;
    if (calls->has_server)
        pthread_join(calls->server, NULL);
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++)
        if (lane->mailbox)
            munmap(lane->mailbox, sizeof *lane->mailbox);
    regions_free(instance);
    functions_free(calls);
    host_functions_free(calls);
}

static bool await_guest(struct lane *lane, struct failure *failure)
{
    pnacl_instance *instance = lane->instance;
    pthread_mutex_lock(&instance->lock);
    while (!lane->mailbox && !instance->calls.is_closed &&
           condition_wait_until(&instance->changed, &instance->lock, lane->deadline))
        continue;
    pthread_mutex_unlock(&instance->lock);
    if (lane->mailbox)
        return true;
    if (!instance->calls.is_closed)
        instance_end(instance, VERDICT_CALL_DEADLINE);
    return report_ending(instance, " without serving calls", failure);
}

static bool take_lane(struct calls *calls, double deadline, struct visit *visit)
{
    pthread_t self = pthread_self();
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++) {
        if (pthread_equal(atomic_load_explicit(&lane->owner, memory_order_relaxed), self)) {
            *visit = (struct visit){.lane = lane, .outer_deadline = lane->deadline};
            return true;
        }
    }
    struct lane *lane = &calls->lanes[CALL_LANE_INWARD];
    if (!mutex_lock_until(&lane->lock, deadline))
        return false;
    atomic_store_explicit(&lane->owner, self, memory_order_relaxed);
    *visit = (struct visit){.lane = lane, .is_outermost = true, .outer_deadline = INFINITY};
    return true;
}

static bool check_lane(struct lane *lane, struct failure *failure)
{
    if (lane->is_finished && !lane->instance->calls.is_closed)
        return MISUSE(failure, "the instance has been told to finish");
    if (lane->depth >= CALL_DEPTH_LIMIT)
        return MISUSE(failure, "calls are nested more than %d deep", CALL_DEPTH_LIMIT);
    return lane->mailbox || await_guest(lane, failure);
}

bool lane_enter(pnacl_instance *instance, double seconds, struct visit *visit,
                struct failure *failure)
{
    if (!instance->calls.is_enabled)
        return MISUSE(failure, "the instance was started with no_calls");
    double deadline = seconds > 0 ? seconds_now() + seconds : (double)INFINITY;
    if (!take_lane(&instance->calls, deadline, visit)) {
        failure->kind = PNACL_ERROR_BUSY;
        return FAIL(&failure->error, "another thread's call lasted past the deadline");
    }
    if (deadline < visit->outer_deadline)
        visit->lane->deadline = deadline;
    if (check_lane(visit->lane, failure))
        return true;
    lane_leave(visit);
    return false;
}

void lane_leave(const struct visit *visit)
{
    visit->lane->deadline = visit->outer_deadline;
    if (!visit->is_outermost)
        return;
    atomic_store_explicit(&visit->lane->owner, 0, memory_order_relaxed);
    pthread_mutex_unlock(&visit->lane->lock);
}

static bool finish(pnacl_instance *instance, double seconds, struct failure *failure)
{
    struct visit visit;
    if (!lane_enter(instance, seconds, &visit, failure))
        return false;
    if (visit.is_outermost) {
        visit.lane->is_finished = true;
        mailbox_send(visit.lane->mailbox, CALL_HOST, &(struct call_message){.kind = CALL_FINISH});
    }
    lane_leave(&visit);
    return visit.is_outermost || MISUSE(failure, "a host function cannot finish its own instance");
}

bool pnacl_instance_finish(pnacl_instance *instance, double seconds, pnacl_error *error)
{
    struct failure failure = {0};
    return finish(instance, seconds, &failure) || failure_export(&failure, error);
}

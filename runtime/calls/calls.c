#include "runtime/calls/calls.h"

#include "runtime/calls/conversation.h"
#include "runtime/calls/function_pointer.h"
#include "runtime/calls/host_function.h"
#include "runtime/calls/lane.h"
#include "runtime/calls/region.h"
#include "runtime/memory_file.h"

#include <math.h>
#include <sys/mman.h>

#define REGION_LIMIT (3 * GIB) // in all

bool calls_open(struct calls *calls, pnacl_instance *instance, struct sandbox_process *sandbox,
                unsigned processors, const pnacl_instance_options *options, struct failure *failure)
{
    bool has_lower_limit = options->memory && options->memory < REGION_LIMIT;
    uint64_t largest_buffer = has_lower_limit ? options->memory : REGION_LIMIT;
    *calls = (struct calls){
        .instance = instance,
        .sandbox = sandbox,
        .is_enabled = !options->no_calls,
        .may_spin = processors > 1,
        .largest_buffer = largest_buffer,
        .region_room = REGION_LIMIT,
        .copy_room = largest_buffer,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++) {
        lane->calls = calls;
        lane->offer = -1;
        lane->deadline = INFINITY;
        pthread_mutex_init(&lane->lock, NULL);
    }
    return host_functions_import(calls, options, failure);
}

static int connect_lane(struct calls *calls, enum call_connection number, int *descriptor)
{
    struct lane *lane = &calls->lanes[number];
    if (lane->mailbox)
        return EBUSY;
    struct call_mailbox *mailbox = memory_file_share("pnacl-calls", sizeof *mailbox, descriptor);
    if (!mailbox)
        return errno;
    mailbox->turn.holder = number == CALL_LANE_INWARD ? SIDE_HOST : SIDE_SANDBOX;
    pthread_mutex_lock(&calls->lock);
    lane->mailbox = mailbox;
    pthread_mutex_unlock(&calls->lock);
    pthread_cond_broadcast(&calls->changed);
    if (number == CALL_LANE_INWARD)
        return 0;
    struct error ignored;
    calls->has_server = thread_start(&calls->server, conversation_serve, lane, &ignored);
    if (!calls->has_server)
        sandbox_end(calls->sandbox, VERDICT_HOST_FAILED);
    return 0;
}

int calls_connect(struct calls *calls, uint32_t connection, int *descriptor)
{
    if (!calls->is_enabled || connection >= CALL_REGION + CALL_LANE_COUNT)
        return ENOSYS;
    if (connection < CALL_LANE_COUNT)
        return connect_lane(calls, connection, descriptor);
    *descriptor = atomic_exchange(&calls->lanes[connection - CALL_REGION].offer, -1);
    return *descriptor < 0 ? ENOENT : 0;
}

bool calls_finish(struct calls *calls, double seconds, struct failure *failure)
{
    struct visit visit;
    if (!lane_enter(calls, seconds, &visit, failure))
        return false;
    if (visit.is_outermost) {
        visit.lane->is_finished = true;
        mailbox_send(visit.lane->mailbox, SIDE_HOST, &(struct call_message){.kind = CALL_FINISH});
    }
    lane_leave(&visit);
    return visit.is_outermost || MISUSE(failure, "a host function cannot finish its own instance");
}

void calls_close(struct calls *calls, const struct error *last_words)
{
    pthread_mutex_lock(&calls->lock);
    calls->last_words = *last_words;
    calls->is_closed = true;
    pthread_mutex_unlock(&calls->lock);
    pthread_cond_broadcast(&calls->changed);
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++)
        if (lane->mailbox)
            turn_interrupt(&lane->mailbox->turn, SIDE_HOST);
}

void calls_free(struct calls *calls)
{
    if (calls->has_server)
        pthread_join(calls->server, NULL);
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++)
        if (lane->mailbox)
            munmap(lane->mailbox, sizeof *lane->mailbox);
    regions_free(calls);
    while (calls->functions) {
        pnacl_function *function = calls->functions;
        calls->functions = function->next;
        thunks_free(function);
        free(function);
    }
    host_functions_free(calls);
}

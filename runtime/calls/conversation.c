#include "runtime/calls/conversation.h"

#include "runtime/calls/host_function.h"
#include "runtime/calls/lane.h"
#include "runtime/calls/region.h"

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
    if (!lane_check_deadline(lane, failure))
        return false;
    bool answered = true;
    switch (message->kind) {
    case CALL_FIND: host_function_find(lane, message); break;
    case CALL_INVOKE: answered = host_function_invoke(lane, message, failure); break;
    case CALL_RESERVE: answered = reserve_for_sandbox(lane, message, failure); break;
    default: return lane_reject(lane, failure);
    }
    if (answered)
        mailbox_send(lane->mailbox, SIDE_HOST, message);
    return answered;
}

bool conversation_invoke(struct lane *lane, struct call_message *message, struct failure *failure)
{
    mailbox_send(lane->mailbox, SIDE_HOST, message);
    while (lane_receive(lane, message, failure)) {
        if (message->kind == CALL_RETURN)
            return message->number == 0 || lane_reject(lane, failure);
        if (!answer(lane, message, failure))
            break;
    }
    return false;
}

void *conversation_serve(void *argument)
{
    struct lane *lane = argument;
    struct failure failure = {0};
    struct call_message message;
    struct metered_thread entry;
    meter_join(&lane->calls->sandbox->host_work, &entry);
    lane->owner = pthread_self();
    while (lane_receive(lane, &message, &failure) && answer(lane, &message, &failure))
        continue;
    lane->owner = 0; // a later thread may get this one's id
    meter_leave(&lane->calls->sandbox->host_work, &entry);
    return NULL;
}

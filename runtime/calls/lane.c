// A deadline that passes in the middle of a call ends the instance, since nothing can bring a guest
// back to a known state from there. So the guest is charged only with time that was its own: a
// caller first waits for its turn, which can fail harmlessly, and only then does the clock start.
#include "runtime/calls/lane.h"

#include "runtime/clock.h"

// The sandbox is dead or dying, and the monitor is about to say why. Returns false.
static bool report_ending(struct calls *calls, const char *remark, struct failure *failure)
{
    pthread_mutex_lock(&calls->lock);
    while (!calls->is_closed)
        pthread_cond_wait(&calls->changed, &calls->lock);
    pthread_mutex_unlock(&calls->lock);
    return FAIL_AS(failure, PNACL_ERROR_ENDED, "the instance has ended%s: %s", remark,
                   calls->last_words.message);
}

static bool end_instance(struct lane *lane, enum verdict verdict, struct failure *failure)
{
    sandbox_end(lane->calls->sandbox, verdict);
    return report_ending(lane->calls, "", failure);
}

bool lane_reject(struct lane *lane, struct failure *failure)
{
    return end_instance(lane, VERDICT_BAD_MESSAGE, failure);
}

bool lane_check_deadline(struct lane *lane, struct failure *failure)
{
    if (isinf(lane->deadline) || seconds_now() < lane->deadline)
        return true;
    return end_instance(lane, VERDICT_CALL_DEADLINE, failure);
}

// Returns whether the turn has come.
static bool sleep_for_turn(struct lane *lane)
{
    const _Atomic bool *is_closed = &lane->calls->is_closed;
    if (isinf(lane->deadline)) // a timer costs a tenth of a round trip
        return turn_sleep(&lane->mailbox->turn, SIDE_HOST, is_closed, NULL);
    struct timespec pause = clock_time_until(lane->deadline);
    return turn_sleep(&lane->mailbox->turn, SIDE_HOST, is_closed, &pause);
}

bool lane_receive(struct lane *lane, struct call_message *message, struct failure *failure)
{
    struct calls *calls = lane->calls;
    bool has_turn = calls->may_spin && turn_spin(&lane->mailbox->turn, SIDE_HOST);
    while (!has_turn && !calls->is_closed) {
        has_turn = sleep_for_turn(lane);
        if (!has_turn && !lane_check_deadline(lane, failure))
            return false;
    }
    mailbox_read(lane->mailbox, message);
    return !calls->is_closed || report_ending(calls, "", failure);
}

bool lane_ask(struct lane *lane, struct call_message *message, struct failure *failure)
{
    mailbox_send(lane->mailbox, SIDE_HOST, message);
    if (!lane_receive(lane, message, failure))
        return false;
    return message->kind == CALL_RETURN || lane_reject(lane, failure);
}

static bool await_guest(struct lane *lane, struct failure *failure)
{
    struct calls *calls = lane->calls;
    pthread_mutex_lock(&calls->lock);
    while (!lane->mailbox && !calls->is_closed &&
           condition_wait_until(&calls->changed, &calls->lock, lane->deadline))
        continue;
    pthread_mutex_unlock(&calls->lock);
    if (lane->mailbox)
        return true;
    if (!calls->is_closed)
        sandbox_end(calls->sandbox, VERDICT_CALL_DEADLINE);
    return report_ending(calls, " without serving calls", failure);
}

// Fails if other threads keep the lane for that many seconds.
static bool take_lane(struct calls *calls, double seconds, struct visit *visit)
{
    pthread_t self = pthread_self();
    for (struct lane *lane = calls->lanes; lane < calls->lanes + CALL_LANE_COUNT; lane++) {
        if (pthread_equal(atomic_load_explicit(&lane->owner, memory_order_relaxed), self)) {
            *visit = (struct visit){.lane = lane, .outer_deadline = lane->deadline};
            return true;
        }
    }
    struct lane *lane = &calls->lanes[CALL_LANE_INWARD];
    if (pthread_mutex_trylock(&lane->lock) != 0 &&
        !mutex_lock_until(&lane->lock, deadline_after(seconds)))
        return false;
    atomic_store_explicit(&lane->owner, self, memory_order_relaxed);
    *visit = (struct visit){.lane = lane, .is_outermost = true, .outer_deadline = INFINITY};
    return true;
}

static bool check_lane(struct lane *lane, struct failure *failure)
{
    if (lane->is_finished && !lane->calls->is_closed)
        return MISUSE(failure, "the instance has been told to finish");
    if (lane->depth >= CALL_DEPTH_LIMIT)
        return MISUSE(failure, "calls are nested more than %d deep", CALL_DEPTH_LIMIT);
    return lane->mailbox || await_guest(lane, failure);
}

bool lane_enter(struct calls *calls, double seconds, struct visit *visit, struct failure *failure)
{
    if (!calls->is_enabled)
        return MISUSE(failure, "the instance was started with no_calls");
    if (seconds == 0)
        seconds = PNACL_FOREVER;
    bool has_time = seconds > 0 || seconds == PNACL_FOREVER;
    if (!has_time && calls->is_closed)
        return report_ending(calls, "", failure);
    if (!has_time)
        return FAIL_AS(failure, PNACL_ERROR_BUSY, "the deadline had passed before the call");
    if (!take_lane(calls, seconds, visit))
        return FAIL_AS(failure, PNACL_ERROR_BUSY, "other threads' calls lasted past the deadline");
    double deadline = deadline_after(seconds);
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

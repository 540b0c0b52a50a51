#include "runtime/module/optimiser.h"

#include "runtime/clock.h"

void optimiser_keep_busy(struct optimiser *optimiser, struct schedule *schedule)
{
    if (optimiser->state != OPTIMISER_READY)
        return;
    for (unsigned number = 0; number < optimiser->thread_count; number++) {
        struct jit_order *order = &optimiser->orders[number];
        if (order->routine_count > 0)
            continue;
        if (!schedule_take(schedule, order))
            return;
        order->number = number;
        optimiser->expected_ends[number] =
            seconds_now() + schedule_seconds_to_compile(schedule, order);
        loader_send_order(&optimiser->loader, order); // if it has died, its channel will tell
    }
}

void optimiser_settle(struct optimiser *optimiser, struct schedule *schedule,
                      const struct jit_delivery *delivery)
{
    if (delivery->number >= optimiser->thread_count)
        return;
    struct jit_order *order = &optimiser->orders[delivery->number];
    schedule_settle(schedule, order);
    order->routine_count = 0;
    optimiser->seconds_worked += delivery->microseconds / 1e6;
}

bool optimiser_may_deliver_by(const struct optimiser *optimiser, double deadline)
{
    if (optimiser->state != OPTIMISER_READY)
        return optimiser->state == OPTIMISER_STARTING;
    for (unsigned number = 0; number < optimiser->thread_count; number++)
        if (optimiser->orders[number].routine_count > 0 &&
            optimiser->expected_ends[number] <= deadline)
            return true;
    return false;
}

// The time at stake grows with each run that gives up, so even a huge function is finished at last.
double optimiser_patience(const struct optimiser *optimiser, const struct schedule *schedule)
{
    const double shortest = 3, share_of_stake = 4;
    double stake = 0;
    for (unsigned number = 0; number < optimiser->thread_count; number++)
        stake += schedule_seconds_at_stake(schedule, &optimiser->orders[number]);
    double patience = shortest + share_of_stake * stake;
    return patience < optimiser->loader.seconds ? patience : optimiser->loader.seconds;
}

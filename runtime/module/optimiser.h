// The host's handle on the JIT's optimiser: a loader with LLVM, which is started once something is
// hot and then kept busy with the schedule's orders. No guest ever waits for it, so if it fails, or
// is not installed, baseline code simply carries on.
#pragma once

#include "runtime/module/loader_process.h"
#include "runtime/module/schedule.h"

#define OPTIMISER_THREAD_LIMIT 4

enum optimiser_state {
    OPTIMISER_UNSTARTED,
    OPTIMISER_STARTING, // it is reading the pexe, and the best order may change meanwhile
    OPTIMISER_READY,
    OPTIMISER_ABSENT, // for good
};

struct optimiser {
    enum optimiser_state state;
    struct loader loader;
    unsigned thread_count;
    struct jit_order orders[OPTIMISER_THREAD_LIMIT]; // one with no routines is not under way
    double expected_ends[OPTIMISER_THREAD_LIMIT];    // of those orders
    double seconds_worked;
};

// Gives each idle thread an order, while the schedule has any.
void optimiser_keep_busy(struct optimiser *optimiser, struct schedule *schedule);

// The delivery is hostile. Its code is in the image already.
void optimiser_settle(struct optimiser *optimiser, struct schedule *schedule,
                      const struct jit_delivery *delivery);

// Whether it is starting, or has an order under way that it should finish by the deadline.
bool optimiser_may_deliver_by(const struct optimiser *optimiser, double deadline);

// How long it is worth waiting for, once the guests have ended.
double optimiser_patience(const struct optimiser *optimiser, const struct schedule *schedule);

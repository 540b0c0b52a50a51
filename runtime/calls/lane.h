// Taking turns with the sandbox.
#pragma once

#include "runtime/calls/calls.h"

// A thread's hold on a lane: the one that it is conversing on already, or else the inward one.
struct visit {
    struct lane *lane;
    bool is_outermost;
    double outer_deadline;
};

// `seconds` is as pnacl.h describes it for a call. lane_leave must follow a success.
bool lane_enter(struct calls *calls, double seconds, struct visit *visit, struct failure *failure);
void lane_leave(const struct visit *visit);

// When one of the rest fails, the instance has ended.

// Waits for the sandbox's next message.
bool lane_receive(struct lane *lane, struct call_message *message, struct failure *failure);

// Sends a request that runs no guest code, and leaves the answer in its place.
bool lane_ask(struct lane *lane, struct call_message *message, struct failure *failure);

// Ends the instance if the deadline has passed.
bool lane_check_deadline(struct lane *lane, struct failure *failure);

// Ends the instance for a breach of the protocol. Returns false.
bool lane_reject(struct lane *lane, struct failure *failure);

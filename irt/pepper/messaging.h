// Messages to the module.
#pragma once

#include "irt/pepper/loop.h"

struct message {
    struct value value;
    bool is_blocking; // the sender waits for a reply
    size_t size;      // of the line that it came in, as a measure of its memory
};

// The function is the module's PPP_Messaging HandleMessage, or null.
void messaging_start(pp_function handle_message);

// For the main thread. It takes the value's reference.
void deliver_message(struct message message);

// The same for another thread. The message waits on the loop that is to handle it.
void queue_message(struct message message);

// Posts the task to the main loop as soon as the module can take another message, so that messages
// for a busy handler do not pile up. Only one task can be waiting.
void post_when_ready_for_message(struct task task);

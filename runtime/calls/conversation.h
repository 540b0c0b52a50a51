// Answering the requests that a guest makes while its code runs.
#pragma once

#include "runtime/calls/calls.h"

// Sends a CALL_INVOKE, answers requests until it returns, and leaves its answer in the message. A
// failure means that the instance has ended.
bool conversation_invoke(struct lane *lane, struct call_message *message, struct failure *failure);

// The body of the outward lane's thread, which answers until the instance ends.
void *conversation_serve(void *lane);

// Messages to the module.
#pragma once

#include "irt/pepper/var.h"

// `function` is the module's PPP_Messaging HandleMessage, or null.
void messaging_start(uint32_t function);

// For the main thread. It takes the message's reference.
void deliver_message(struct value message, bool blocking);

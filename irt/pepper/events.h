// What the player tells the module: input, and changes to its surroundings.
#pragma once

#include "runtime/pnacl.h"

// Before the module is created: connects to the player, if there is one, and sets up the view.
void events_prepare(void);

// After it is created: starts the thread that receives events.
void events_start(void);

// For the main thread. Any kind but a message.
void event_apply(const pnacl_event *event);

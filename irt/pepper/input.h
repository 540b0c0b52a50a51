// Standard input, as messages. Its end, once the module is idle, is the end of the run.
#pragma once

#include <stdbool.h>

void input_start(void);

// A page would not write to a module that was still starting, so messages wait until it is first
// idle, or for a moment, or for this call.
void input_allow(void);

// Stops or restarts the messages, so that those for a busy handler do not pile up.
void input_pause(bool paused);

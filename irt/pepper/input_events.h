// Input events, which a module can register for but never gets.
#pragma once

#include <stdbool.h>

bool input_events_were_requested(void);

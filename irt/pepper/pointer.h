// The mouse pointer's lock.
#pragma once

#include <stdbool.h>

// What the player did: it answers a request, or has freed the pointer on its own.
void pointer_set_locked(bool is_locked);

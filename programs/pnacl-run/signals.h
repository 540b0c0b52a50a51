// Ctrl-C and its kin end the guest first, and then pnacl-run by the same signal.
#pragma once

#include "programs/shared/progress.h"
#include "runtime/pnacl.h"

// Until there is an instance, these signals clear the progress line and end the program at once.
void signals_install(struct progress *progress);

// From now on they kill this instance instead.
void signals_direct_to(pnacl_instance *instance);

// The signal that killed the instance, or 0.
int signals_received(void);

_Noreturn void die_by_signal(int signal);

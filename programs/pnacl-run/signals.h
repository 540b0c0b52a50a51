// Ctrl-C and its kin end the guest first, and then pnacl-run by the same signal, with the report
// written in between.
#pragma once

#include "programs/pnacl-run/report.h"
#include "programs/shared/progress.h"

// Until there is an instance, these signals clear the progress line, write the report, and end the
// program at once.
void signals_install(struct progress *progress, struct report *report);

// From now on they kill this instance instead, if it is not null, and the caller writes the report.
void signals_direct_to(pnacl_instance *instance);

// The first of the signals that came, or 0.
int signals_received(void);

// The report is written, so a first signal may end the program at once again.
void signals_finish(void);

_Noreturn void die_by_signal(int signal);

// Ctrl-C and its kin end the guest first, and then pnacl-run by the same signal, with the report
// written in between.
#pragma once

#include "programs/pnacl-run/report.h"
#include "programs/shared/progress.h"

// Until there is an instance, these signals clear the progress line, write the report, and end the
// program at once.
void signals_install(struct progress *progress, struct report *report);

// Keeps them waiting until signals_direct_to, while a guest starts.
void signals_hold(void);

// From now on they are offered to this instance, if it is not null. It is killed if it does not
// take one, or outstays its welcome, and the caller writes the report.
void signals_direct_to(pnacl_instance *instance);

// Whether the guest has taken this signal, and so may later have ended itself by it.
bool signals_were_offered(int number);

// The first of the signals that ended the run, or 0.
int signals_received(void);

// The report is written, so a first signal may end the program at once again.
void signals_finish(void);

_Noreturn void die_by_signal(int signal);

// What the sandbox does for gdb. None of it has any effect in an ordinary run.
#pragma once

#include "protocol/guest.h"

// gdb takes the process over here, with the code in place and the filter on.
void debugger_meet(void);

// Stops in gdb, with the signal that a native program would have had for this trap.
void debugger_show_trap(enum trap_kind kind);

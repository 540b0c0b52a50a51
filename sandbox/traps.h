// Ends the run with a trap and the calling thread's backtrace.
#pragma once

#include "base/error.h"
#include "protocol/guest.h"

_Noreturn void trap(enum trap_kind kind);
_Noreturn PRINTF_LIKE(2) void trap_with_detail(enum trap_kind kind, const char *format, ...);

_Noreturn void trap_at_address(uint32_t address); // a bad access to guest memory

// Turns the processor's faults into traps.
void traps_start(void);

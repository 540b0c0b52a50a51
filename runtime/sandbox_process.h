// A sandbox process, as the parts of the library that may have to end it see it.
#pragma once

#include "runtime/meter.h"
#include "runtime/process.h"

#include <stdatomic.h>

// Why the host ended a sandbox.
enum verdict {
    VERDICT_NONE,
    VERDICT_KILLED,
    VERDICT_TIMEOUT,
    VERDICT_CPU_TIME,
    VERDICT_CALL_DEADLINE,
    VERDICT_BUFFER_FULL,
    VERDICT_BAD_MESSAGE,
    VERDICT_HOST_FAILED,
};

struct sandbox_process {
    struct process process;
    _Atomic enum verdict verdict;
    struct meter host_work; // each thread that the library keeps for this sandbox joins it
};

// Kills it. The first verdict stands. Safe in a signal handler.
static inline void sandbox_end(struct sandbox_process *sandbox, enum verdict verdict)
{
    enum verdict none = VERDICT_NONE;
    atomic_compare_exchange_strong(&sandbox->verdict, &none, verdict);
    process_kill(&sandbox->process);
}

// Works out how a run ended, from what the host decided, the sandbox claims and the kernel saw.
#pragma once

#include "protocol/sandbox.h"
#include "runtime/instance/pepper.h"
#include "runtime/pnacl.h"
#include "runtime/sandbox_process.h"

struct evidence {
    enum verdict verdict;
    struct process_ending process;
    struct sandbox_status status; // a private copy, and hostile
    double wall_seconds;
    double cpu_seconds;       // the sandbox's, and the host's on its behalf
    double timeout, cpu_time; // the limits
};

struct outcome {
    pnacl_outcome public; // its texts point into the rest
    struct error message;
    const char *backtrace[SANDBOX_BACKTRACE_LIMIT + 1];
    struct sandbox_frame frames[SANDBOX_BACKTRACE_LIMIT];
    struct missing_interfaces missing;
};

// The outcome starts as zeros.
void outcome_judge(struct outcome *outcome, const struct evidence *evidence);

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
    // What the module's debug information makes of a trap's backtrace.
    struct debug_source_frame source_frames[DEBUG_SOURCE_FRAME_LIMIT];
    size_t source_frame_count;
    double wall_seconds;
    double cpu_seconds;       // the sandbox's, and the host's on its behalf
    double timeout, cpu_time; // the limits
};

struct outcome {
    pnacl_outcome public; // its texts point into the rest
    struct error message;
    const char *backtrace[DEBUG_SOURCE_FRAME_LIMIT + 1];
    const pnacl_source_frame *source_frames[DEBUG_SOURCE_FRAME_LIMIT + 1];
    struct {
        pnacl_source_frame public;
        struct debug_source_frame texts;
    } frames[DEBUG_SOURCE_FRAME_LIMIT];
    struct missing_interfaces missing;
};

// The outcome starts as zeros.
void outcome_judge(struct outcome *outcome, const struct evidence *evidence);

// Confinement for a process that parses untrusted input: a loader, the renderer or a tool's child.
// Link with $(call archives,confine base).
#pragma once

#include "base/error.h"
#include "confine/filter.h"

#include <stdint.h>

// Zero leaves a limit as it is.
struct confinement {
    uint64_t memory;             // bytes of private writable memory, the stacks of threads included
    uint64_t file_size;          // bytes in any file that it writes; past this, write gives EFBIG
    uint32_t cpu_seconds;        // of all threads together; past this, SIGXCPU ends the process
    const struct filter *filter; // null for the loader's
    // Tells the parent, from a signal handler, which call the filter stopped. It may be null.
    void (*report)(const struct error *error);
};

// Puts every thread of this process under the limits and the filter, for good. The loader's lets it
// compute, allocate, start threads, abort, and use the descriptors that it has: read, write, their
// positioned forms, lseek, mmap (never executable), ftruncate, ppoll, send and recv. stdio works,
// because fstat fails with EPERM and close does nothing. Anything else ends it by SIGSYS.
bool confine(struct confinement limits, struct error *error);

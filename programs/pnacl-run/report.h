// The JSON that --report writes.
#pragma once

#include "runtime/pnacl.h"

struct report {
    const char *path; // null if none is wanted
    _Atomic int file; // -1 until it is open
};

// It is opened before the guest runs, which could otherwise put a link in its place. Returns false
// with errno set.
bool report_open(struct report *report);

// Returns text for free(), or null. The module is null if it has not been loaded.
char *report_compose(int exit_status, const pnacl_module *module, const pnacl_outcome *outcome);

// Returns false with errno set. Safe in a signal handler, even one that interrupts report_open.
bool report_write(struct report *report, const char *text);

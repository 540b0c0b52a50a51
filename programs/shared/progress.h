// A line on the terminal while a long translation runs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// It starts as zeros.
struct progress {
    int64_t next_update; // in milliseconds
    bool is_shown;
};

// A progress callback for libpnacl. It is silent for the first second, and off a terminal.
void progress_show(void *progress, double fraction_done);

// Safe in a signal handler.
void progress_clear(struct progress *progress);

#include "programs/shared/progress.h"

#include "base/clock.h"
#include "base/file.h"

#include <stdio.h>
#include <string.h>

#define QUIET_MILLISECONDS 1000
#define UPDATE_MILLISECONDS 100

void progress_show(void *context, double fraction_done)
{
    struct progress *progress = context;
    int64_t now = clock_now(CLOCK_MONOTONIC) / (NANOSECONDS_PER_SECOND / 1000);
    if (!progress->next_update)
        progress->next_update = now + QUIET_MILLISECONDS;
    if (now < progress->next_update || !isatty(STDERR_FILENO))
        return;
    progress->next_update = now + UPDATE_MILLISECONDS;
    progress->is_shown = true;
    fprintf(stderr, "\rtranslating: %3d%%", (int)(100 * fraction_done));
}

void progress_clear(struct progress *progress)
{
    static const char blank[] = "\r                 \r";
    if (progress->is_shown)
        write_all(STDERR_FILENO, blank, strlen(blank));
    progress->is_shown = false;
}

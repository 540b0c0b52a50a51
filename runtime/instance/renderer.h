// The host's side of protocol/renderer.h. Only the monitor's thread uses it, and an instance that
// makes no 3D context pays nothing for it.
#pragma once

#include "runtime/process.h"

struct renderer {
    const char *helpers;   // their folder
    uint64_t memory_limit; // the guest's limits, or 0
    double cpu_time;
    bool avoids_gpu;

    int memory, lifeline;   // or -1
    struct process process; // its descriptor is -1 while there is none
    double seconds_of_ended_ones;
};

static inline struct renderer renderer_unstarted(const char *helpers, uint64_t memory_limit,
                                                 double cpu_time)
{
    return (struct renderer){helpers,      memory_limit,   cpu_time,
                             .memory = -1, .lifeline = -1, .process.descriptor = -1};
}

// SERVICE_SHARE_RENDERER and SERVICE_START_RENDERER. They return 0 or an errno.
int renderer_share(struct renderer *renderer, int *descriptor);
int renderer_launch(struct renderer *renderer, int *descriptor);

// Kills the process, if there is one.
void renderer_stop(struct renderer *renderer);
void renderer_close(struct renderer *renderer);

// The processor time of all this instance's renderers.
double renderer_seconds(const struct renderer *renderer);

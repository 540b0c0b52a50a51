// Which function the JIT improves next, and how far. Any thread may call these.
#pragma once

#include "protocol/image.h"
#include "protocol/jit.h"
#include "translator/llvm/lower/flow.h"

#include <pthread.h>

struct schedule {
    const struct pexe_module *module;
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct candidate *candidates; // one for each function
    index_list hot;               // baseline code that has earned better
    index_list unfinished;        // code of the middle tier
};

struct task {
    uint32_t function;
    uint32_t loop_block; // if not zero, a running call should be taken over at this loop
    bool is_urgent;      // baseline code is running meanwhile
};

void schedule_open(struct schedule *schedule, const struct pexe_module *module);

// `tier` is what the function has reached; the report may be from a call that began earlier.
void schedule_note_heat(struct schedule *schedule, const struct jit_request *report,
                        enum image_tier tier);

// Waits for a task. Its function is the caller's alone until `schedule_release`.
struct task schedule_take(struct schedule *schedule);
void schedule_release(struct schedule *schedule, uint32_t function, enum image_tier tier);

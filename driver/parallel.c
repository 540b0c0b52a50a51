#include "driver/parallel.h"

#include "base/memory.h"
#include "pexe/llvm/threads.h"

#include <sched.h>

struct jobs {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    _Atomic size_t next;
};

static void *take_jobs(void *argument)
{
    struct jobs *jobs = argument;
    for (size_t index = jobs->next++; index < jobs->count; index = jobs->next++)
        jobs->work(jobs->data, index);
    return NULL;
}

void run_in_parallel(size_t count, void (*work)(void *data, size_t index), void *data)
{
    struct jobs jobs = {work, data, count, 0};
    cpu_set_t allowed;
    size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    // This thread works too, so it does not matter if no other can be started.
    AUTO_FREE pthread_t *others = allocate(cores, sizeof *others);
    size_t started = 0;
    while (started + 1 < cores && started + 1 < count &&
           start_compiler_thread(&others[started], take_jobs, &jobs))
        started++;
    take_jobs(&jobs);
    while (started)
        pthread_join(others[--started], NULL);
}

// The helper processes, and the library's own threads.
#pragma once

#include "base/error.h"
#include "runtime/pnacl.h"

#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#define PROCESS_DESCRIPTOR_LIMIT 16

struct process {
    pid_t id;
    int descriptor; // readable once the process has ended; -1 before the start
    bool is_pidfd, is_reaped;
};

struct process_ending {
    int status; // -1 unless it exited and the application left it for us to reap
    int signal; // or 0
    double cpu_seconds;
    uint64_t peak_resident;
};

// The folder of pnacl-sandbox and pnacl-loader. `chosen` may be null.
bool find_helpers(const char *chosen, char folder[static PATH_MAX], struct error *error);

// Runs a helper with no arguments and no environment. Its descriptor N is `descriptors[N]`, or a
// placeholder where that is -1, and it has no others. A failure leaves its cause in errno.
bool process_start(struct process *process, const char *folder, const char *name,
                   const int *descriptors, int count, struct error *error);

// The same for the sandbox, through the application's own function and with SIGTRAP blocked. If
// the process is no child of ours, we cannot learn how it ends.
bool process_start_for_debugger(struct process *process, pnacl_sandbox_starter *start,
                                const char *folder, const int *descriptors, int count,
                                struct error *error);

// Safe in a signal handler, and after the end.
void process_kill(const struct process *process);

// Waits for the end. The descriptor stays open.
struct process_ending process_reap(struct process *process);

// Starts a thread that receives none of the application's signals.
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, struct error *error);

// The host against a loader or a sandbox that has been taken over.
#include "runtime/process.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/hostile.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

static struct process_ending ending;

REPLACES(process_start, start_hostile);
bool start_hostile(struct process *process, const char *folder, const char *name,
                   const int *descriptors, int count, struct error *error)
{
    (void)folder, (void)count, (void)error;
    *process = (struct process){.descriptor = eventfd(0, 0)};
    if (strcmp(name, "pnacl-sandbox") != 0)
        hostile_loader_start(descriptors);
    else
        hostile_sandbox_start(descriptors, process->descriptor);
    return true;
}

// A loader has always ended already.
REPLACES(process_kill, kill_hostile);
void kill_hostile(const struct process *process)
{
    (void)process;
    hostile_sandbox_kill();
}

REPLACES(process_reap, reap_hostile);
struct process_ending reap_hostile(struct process *process)
{
    (void)process;
    return ending;
}

// The helpers have no process, so the limit would fall on the fuzzer.
REPLACES(prlimit64, leave_unlimited);
int leave_unlimited(pid_t process, enum __rlimit_resource resource, const struct rlimit64 *limit,
                    struct rlimit64 *old_limit)
{
    (void)process, (void)resource, (void)limit, (void)old_limit;
    return 0;
}

static struct process_ending take_ending(struct bytes *input)
{
    uint8_t byte = take_byte(input);
    return byte < NSIG ? (struct process_ending){.status = -1, .signal = byte}
                       : (struct process_ending){.status = byte};
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    folders_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    size_t descriptors = count_descriptors();
    bool is_loader = take_byte(&input) % 4 == 0;
    ending = take_ending(&input);
    (is_loader ? load_with_hostile_loader : run_with_hostile_sandbox)(&input);
    REQUIRE(count_descriptors() == descriptors);
    return 0;
}

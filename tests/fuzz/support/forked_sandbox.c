#include "tests/fuzz/support/sandbox_side.h"

#include "tests/fuzz/support/forked_sandbox.h"

#include "runtime/process.h"
#include "sandbox/code.h"
#include "sandbox/control.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>

#define SPARE_DESCRIPTOR 100

extern uint8_t counters[] __asm__("__start___sancov_cntrs");
extern uint8_t counters_end[] __asm__("__stop___sancov_cntrs");

static struct {
    bool ended_properly;
    uint8_t counters[];
} *shared;

static void (*guest_body)(void);
static struct sigaction sanitizer_action;

REPLACES(_exit, exit_with_coverage);
void exit_with_coverage(int status)
{
    memcpy(shared->counters, counters, (size_t)(counters_end - counters));
    shared->ended_properly = true;
    for (;;)
        syscall(SYS_exit_group, status);
}

// A guest can unmap memory just after a check, or map past the end of a file. The real sandbox
// makes a trap of every fault, which here would hide the runtime's own.
static void handle_fault(int signal, siginfo_t *information, void *context)
{
    uintptr_t address = (uintptr_t)information->si_addr;
    if (address >= GUEST_PAGE_SIZE && address < GUEST_MEMORY_END)
        exit_with_coverage(0);
    sanitizer_action.sa_sigaction(signal, information, context);
}

static void prepare_reports(void)
{
    REQUIRE(dup2(STDERR_FILENO, SPARE_DESCRIPTOR) >= 0);
    __sanitizer_set_report_fd((void *)SPARE_DESCRIPTOR);
    __sanitizer_set_death_callback(NULL); // the parent saves the input
    signal(SIGABRT, SIG_DFL);
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &sanitizer_action);
    sigaction(SIGBUS, &action, NULL);
}

static void arrange_descriptors(const int *descriptors, int count)
{
    int copies[PROCESS_DESCRIPTOR_LIMIT];
    for (int number = 0; number < count; number++) {
        int source = descriptors[number] < 0 ? open("/dev/null", O_RDWR) : descriptors[number];
        REQUIRE((copies[number] = fcntl(source, F_DUPFD, SPARE_DESCRIPTOR)) >= 0);
    }
    for (int number = 0; number < count; number++)
        REQUIRE(dup2(copies[number], number) == number);
}

REPLACES(process_start, fork_sandbox);
bool fork_sandbox(struct process *process, const char *folder, const char *name,
                  const int *descriptors, int count, struct error *error)
{
    (void)folder, (void)name, (void)error;
    // The sanitizers' handlers would triple the cost, and no other thread is at work.
    REQUIRE((process->id = _Fork()) >= 0);
    if (process->id > 0)
        return (process->descriptor = pidfd_open(process->id, 0)) >= 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prepare_reports();
    arrange_descriptors(descriptors, count);
    control_start();
    code_start();
    guest_body();
    end_with_exit(0);
}

__attribute__((no_sanitize("coverage", "address", "undefined"))) static void merge_coverage(void)
{
    for (ptrdiff_t index = 0; index < counters_end - counters; index++)
        if (shared->counters[index] > counters[index])
            counters[index] = shared->counters[index];
}

void run_in_sandbox(pnacl_module *module, const pnacl_instance_options *options,
                    void (*guest)(void))
{
    if (!shared)
        shared = mmap(NULL, sizeof *shared + (size_t)(counters_end - counters),
                      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED);
    shared->ended_properly = false;
    guest_body = guest;
    finish_instance(pnacl_instance_start(module, options, NULL));
    REQUIRE(shared->ended_properly);
    merge_coverage();
}

// If a filter kills a process outright, its parent cannot learn which call did it. So the filters
// have the kernel refuse the call and raise SIGSYS. The handler here reports the call's name, and
// then makes a second forbidden call, which the kernel cannot raise while the handler runs, so it
// kills the process. (gVisor only refuses that call too, so there the handler exits.) No filter
// lets the handler be replaced.
#include "confine/filter.h"

#include "base/status.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RAISED_BY_FILTER 1 // SYS_SECCOMP, which the C library's headers lack

static filter_reporter *reporter;

static void name_call(int number, char *name, size_t capacity)
{
    const char *entry = number >= 0 ? filter_call_names : "";
    for (int skipped = 0; skipped < number && *entry; skipped++)
        entry = strchr(entry, ',') + 1;
    int length = (int)strcspn(entry, ",");
    if (length > 0)
        snprintf(name, capacity, "%.*s", length, entry);
    else
        snprintf(name, capacity, "number %d", number);
}

static void report_and_die(int signal, siginfo_t *information, void *context)
{
    (void)signal;
    (void)context;
    if (reporter && information->si_code == RAISED_BY_FILTER) {
        char name[48];
        name_call(information->si_syscall, name, sizeof name);
        reporter(name);
    }
    syscall(SYS_getppid);
    _exit(STATUS_FAILED);
}

static bool handle_forbidden_calls(void)
{
    struct sigaction action = {.sa_sigaction = report_and_die, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, SIGSYS);
    return sigaction(SIGSYS, &action, NULL) == 0 && sigprocmask(SIG_UNBLOCK, &only_this, NULL) == 0;
}

// Without SPEC_ALLOW, kernels before 5.16 slow every store down to hide this process's memory from
// itself, and it holds no secret. gVisor knows no flag but TSYNC.
static bool load(const struct sock_fprog *program)
{
    long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                          SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW, program);
    if (result < 0 && errno == EINVAL)
        result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, program);
    if (result > 0) // the id of a thread that has another filter, so that none got this one
        errno = ESRCH;
    return result == 0;
}

bool filter_install(const struct filter *filter, filter_reporter *report)
{
    struct sock_filter instructions[filter->count];
    unsigned own_process = (unsigned)getpid();
    for (size_t index = 0; index < filter->count; index++) {
        instructions[index] = filter->instructions[index];
        if (instructions[index].k == FILTER_OWN_PROCESS)
            instructions[index].k = own_process;
    }
    reporter = report;
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && handle_forbidden_calls() &&
           prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
           load(&(struct sock_fprog){(unsigned short)filter->count, instructions});
}

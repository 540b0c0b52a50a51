#include "confine/filter.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool filter_install(const struct filter *filter)
{
    struct sock_filter instructions[filter->count];
    unsigned own_process = (unsigned)getpid();
    for (size_t index = 0; index < filter->count; index++) {
        instructions[index] = filter->instructions[index];
        if (instructions[index].k == FILTER_OWN_PROCESS)
            instructions[index].k = own_process;
    }
    struct sock_fprog program = {(unsigned short)filter->count, instructions};

    // Without SPEC_ALLOW, kernels before 5.16 slow every store down to hide this process's memory
    // from itself. It holds no secret.
    unsigned flags = SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_TSYNC_ESRCH |
                     SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) == 0;
}

#include "programs/pnacl-run/gdb.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/status.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

// They are first copied out of the way, since one's number may be another's target.
static bool renumber(const int *descriptors, int count)
{
    int placeholder = open_placeholder();
    AUTO_FREE int *copies = allocate((size_t)count, sizeof *copies);
    for (int target = 0; target < count; target++)
        copies[target] =
            fcntl(descriptors[target] < 0 ? placeholder : descriptors[target], F_DUPFD, count);
    for (int target = 0; target < count; target++)
        if (dup2(copies[target], target) < 0)
            return false;
    closefrom(count);
    return true;
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
}

int become_sandbox_for_gdb(const char *path, const int *descriptors, int count)
{
    pid_t self = getpid(), child = fork();
    if (child <= 0)
        return child == 0 ? self : -1;
    reset_signals();
    if (renumber(descriptors, count))
        execve(path, (char *[]){(char *)path, NULL}, (char *[]){NULL});
    _exit(STATUS_FAILED);
}

#include "confine/lifeline.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

bool lifeline_hold(int read_end, struct error *error)
{
    if (fcntl(read_end, F_SETSIG, SIGKILL) != 0 || fcntl(read_end, F_SETOWN, getpid()) != 0 ||
        fcntl(read_end, F_SETFL, O_ASYNC | O_NONBLOCK) != 0)
        return FAIL_ERRNO(error, "cannot watch the parent process");
    char byte;
    if (read(read_end, &byte, 1) >= 0) // it was closed before the signal was armed
        return FAIL(error, "the parent process has gone");
    return true;
}

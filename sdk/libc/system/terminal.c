// ioctl, which is mostly about terminals. The start of our struct termios is the IRT's.
#include "posix.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <system_calls.h>
#include <termios.h>

long __nacl_terminal_size(int number, struct winsize *size)
{
    return POSIX(get_terminal_size, number, size);
}

// What the guest has written is already beyond recall, so only input can be discarded.
static long discard(int number, long queue)
{
    if (queue != TCIFLUSH && queue != TCOFLUSH && queue != TCIOFLUSH)
        return -EINVAL;
    return POSIX(change_terminal, number, queue == TCOFLUSH ? 0 : POSIX_DISCARDING_INPUT, NULL);
}

static long set_blocking(int number, bool blocks)
{
    long flags = __nacl_get_status_flags(number);
    if (flags < 0)
        return flags;
    return __nacl_set_status_flags(number, blocks ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
}

// The guest is a process group and a session by itself.
static long give_own_group(int number, int *group)
{
    struct winsize size;
    long result = __nacl_terminal_size(number, &size);
    if (!result)
        *group = __nacl_getpid();
    return result;
}

long __nacl_ioctl(int number, int request, void *argument)
{
    const int after_output = POSIX_AFTER_OUTPUT, afresh = after_output | POSIX_DISCARDING_INPUT;
    switch (request) {
    case TCGETS: return POSIX(get_terminal_modes, number, argument);
    case TCSETS: return POSIX(change_terminal, number, 0, argument);
    case TCSETSW: return POSIX(change_terminal, number, after_output, argument);
    case TCSETSF: return POSIX(change_terminal, number, afresh, argument);
    case TCSBRK: return argument ? POSIX(change_terminal, number, after_output, NULL) : -EPERM;
    case TCFLSH: return discard(number, (long)argument);
    case TIOCGPGRP:
    case TIOCGSID: return give_own_group(number, argument);
    case FIONREAD: return POSIX(count_unread, number, argument);
    case FIONBIO: return set_blocking(number, *(int *)argument == 0);
    case FIOCLEX: return __nacl_set_descriptor_flags(number, FD_CLOEXEC);
    case FIONCLEX: return __nacl_set_descriptor_flags(number, 0);
    default: return __nacl_terminal_size(number, &(struct winsize){0}) ?: -EPERM;
    }
}

int ttyname_r(int number, char *name, size_t size)
{
    if (!isatty(number))
        return errno;
    return strlcpy(name, "/dev/tty", size) < size ? 0 : ERANGE;
}

// Descriptors and their flags. There is no exec, so FD_CLOEXEC only has to be remembered.
#include "descriptors.h"

#include "posix.h"

#include <fcntl.h>
#include <system_calls.h>

enum {
    DESCRIPTOR_LIMIT = 4096
};

static bool close_on_exec[DESCRIPTOR_LIMIT];

long __new_descriptor(int number, bool closes_on_exec)
{
    if (number < DESCRIPTOR_LIMIT)
        close_on_exec[number] = closes_on_exec;
    return number;
}

long __nacl_close(int number)
{
    return IRT(fdio.close, number);
}

long __nacl_dup(int number)
{
    int copy;
    return IRT(fdio.dup, number, &copy) ?: __new_descriptor(copy, false);
}

long __nacl_dup3(int number, int copy, int flags)
{
    if (number == copy || (flags & ~O_CLOEXEC))
        return -EINVAL;
    return IRT(fdio.dup2, number, copy) ?: __new_descriptor(copy, flags & O_CLOEXEC);
}

long __nacl_get_status_flags(int number)
{
    int flags = 0;
    long result = POSIX(get_flags, number, &flags);
    flags &= (1 << POSIX_SOCKET_TYPE_SHIFT) - 1;
    return result ?: (flags & O_DSYNC ? flags | O_SYNC : flags);
}

long __nacl_set_status_flags(int number, long flags)
{
    return flags & O_ASYNC ? -EINVAL : POSIX(set_flags, number, flags);
}

static long check_open(int number)
{
    int flags;
    struct kstat status;
    if ((unsigned)number >= DESCRIPTOR_LIMIT)
        return -EBADF;
    return __has_posix() ? POSIX(get_flags, number, &flags) : IRT(fdio.fstat, number, &status);
}

long __nacl_set_descriptor_flags(int number, long flags)
{
    long result = check_open(number);
    if (!result)
        close_on_exec[number] = flags & FD_CLOEXEC;
    return result;
}

static long duplicate(int number, long lowest, bool closes_on_exec)
{
    int copy = 0;
    return POSIX(duplicate, number, lowest, &copy) ?: __new_descriptor(copy, closes_on_exec);
}

static long lock_range(int number, enum posix_lock_command command, bool is_by_description,
                       long lock)
{
    if (command != POSIX_LOCK_WAIT)
        return POSIX(lock_range, number, command, is_by_description, (struct flock *)lock);
    return WAITING(WAIT_RESTARTS | WAIT_CANCELS,
                   POSIX(lock_range, number, command, is_by_description, (struct flock *)lock));
}

long __nacl_fcntl(int number, int command, long argument)
{
    switch (command) {
    case F_DUPFD: return duplicate(number, argument, false);
    case F_DUPFD_CLOEXEC: return duplicate(number, argument, true);
    case F_GETFD: return check_open(number) ?: close_on_exec[number];
    case F_GETLK: return lock_range(number, POSIX_LOCK_QUERY, false, argument);
    case F_SETLK: return lock_range(number, POSIX_LOCK_TRY, false, argument);
    case F_SETLKW: return lock_range(number, POSIX_LOCK_WAIT, false, argument);
    case F_OFD_GETLK: return lock_range(number, POSIX_LOCK_QUERY, true, argument);
    case F_OFD_SETLK: return lock_range(number, POSIX_LOCK_TRY, true, argument);
    case F_OFD_SETLKW: return lock_range(number, POSIX_LOCK_WAIT, true, argument);
    default: return check_open(number) ?: -EINVAL;
    }
}

long __nacl_flock(int number, int operation)
{
    return WAITING(WAIT_RESTARTS, POSIX(lock_file, number, operation));
}

// Advice may be ignored.
long __nacl_fadvise(int number, int advice)
{
    return check_open(number) ?: ((unsigned)advice > POSIX_FADV_NOREUSE ? -EINVAL : 0);
}

#include "descriptors.h"

#include "interfaces.h"

#include <fcntl.h>
#include <limits.h>
#include <lock.h>
#include <stdlib.h>
#include <string.h>
#include <system_calls.h>

enum {
    DESCRIPTOR_LIMIT = 4096
};

// A descriptor that we did not open is all zeroes.
struct descriptor {
    char *path;
    int flags;
    bool has_flags, closes_on_exec, needs_seek_to_end;
};

static struct descriptor descriptors[DESCRIPTOR_LIMIT + 1]; // the last stands for all the rest
static volatile int paths_lock[1];

static struct descriptor *find(int number)
{
    return &descriptors[(unsigned)number < DESCRIPTOR_LIMIT ? number : DESCRIPTOR_LIMIT];
}

static void replace(int number, struct descriptor descriptor)
{
    LOCK(paths_lock);
    free(find(number)->path);
    *find(number) = descriptor;
    UNLOCK(paths_lock);
}

void __remember_descriptor(int number, const char *path, int flags)
{
    if (number >= DESCRIPTOR_LIMIT)
        return;
    replace(number, (struct descriptor){
                        .path = strdup(path),
                        .flags = flags & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC),
                        .has_flags = true,
                        .closes_on_exec = flags & O_CLOEXEC,
                    });
}

static void remember_copy(int number, int copy, bool closes_on_exec)
{
    if (copy >= DESCRIPTOR_LIMIT)
        return;
    LOCK(paths_lock);
    struct descriptor descriptor = *find(number);
    descriptor.path = descriptor.path ? strdup(descriptor.path) : NULL;
    UNLOCK(paths_lock);
    descriptor.closes_on_exec = closes_on_exec;
    replace(copy, descriptor);
}

void __anchor_descriptor_paths(void)
{
    char folder[PATH_MAX];
    bool has_folder = !IRT(filename.getcwd, folder, sizeof folder);
    LOCK(paths_lock);
    for (int number = 0; number < DESCRIPTOR_LIMIT; number++) {
        char *relative = descriptors[number].path;
        if (!relative || relative[0] == '/')
            continue;
        char *absolute = has_folder ? malloc(strlen(folder) + strlen(relative) + 2) : NULL;
        if (absolute)
            stpcpy(stpcpy(stpcpy(absolute, folder), "/"), relative);
        descriptors[number].path = absolute;
        free(relative);
    }
    UNLOCK(paths_lock);
}

long __descriptor_path(int number, char *buffer)
{
    LOCK(paths_lock);
    const char *path = find(number)->path;
    long length = path ? (long)strlcpy(buffer, path, PATH_MAX) : -EBADF;
    UNLOCK(paths_lock);
    return length < PATH_MAX ? length : -ENAMETOOLONG;
}

bool __descriptor_needs_seek_to_end(int number)
{
    return find(number)->needs_seek_to_end;
}

long __nacl_close(int number)
{
    replace(number, (struct descriptor){0});
    return IRT(fdio.close, number);
}

// The IRT gives the lowest free number, so lower ones are held until it gives one that will do.
static long duplicate(int number, long lowest, bool closes_on_exec)
{
    int copy;
    long result = IRT(fdio.dup, number, &copy);
    if (result)
        return result;
    if (copy < lowest) {
        result = duplicate(number, lowest, closes_on_exec);
        __irt.fdio.close(copy);
        return result;
    }
    remember_copy(number, copy, closes_on_exec);
    return copy;
}

long __nacl_dup(int number)
{
    return duplicate(number, 0, false);
}

long __nacl_dup3(int number, int copy, int flags)
{
    if (number == copy)
        return -EINVAL;
    long result = IRT(fdio.dup2, number, copy);
    if (result)
        return result;
    remember_copy(number, copy, flags & O_CLOEXEC);
    return copy;
}

static long check_open(int number)
{
    struct kstat status;
    return find(number)->path ? 0 : IRT(fdio.fstat, number, &status);
}

static int flags_of(const struct descriptor *descriptor)
{
    return descriptor->has_flags ? descriptor->flags : O_RDWR;
}

static long set_flags(struct descriptor *descriptor, long flags)
{
    int old = flags_of(descriptor);
    bool runtime_appends = (old & O_APPEND) && !descriptor->needs_seek_to_end;
    if ((runtime_appends && !(flags & O_APPEND)) || descriptor == find(DESCRIPTOR_LIMIT))
        return -EINVAL;
    if ((flags & O_NONBLOCK) && !descriptor->path)
        return -EINVAL; // the IRT would still wait for a pipe or a terminal
    descriptor->flags = (old & ~(O_APPEND | O_NONBLOCK)) | (flags & (O_APPEND | O_NONBLOCK));
    descriptor->has_flags = true;
    descriptor->needs_seek_to_end = (flags & O_APPEND) && !runtime_appends;
    return 0;
}

// A process never conflicts with its own locks, and the guest can see no other.
long __nacl_fcntl(int number, int command, long argument)
{
    long result = check_open(number);
    if (result)
        return result;
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: return duplicate(number, argument, command == F_DUPFD_CLOEXEC);
    case F_GETFD: return find(number)->closes_on_exec;
    case F_SETFD: find(number)->closes_on_exec = argument & FD_CLOEXEC; return 0;
    case F_GETFL: return flags_of(find(number));
    case F_SETFL: return set_flags(find(number), argument);
    case F_GETLK: ((struct flock *)argument)->l_type = F_UNLCK; return 0;
    case F_SETLK:
    case F_SETLKW: return 0;
    default: return -EINVAL;
    }
}

long __nacl_flock(int number)
{
    return check_open(number);
}

// Calls that name a file. The IRT has none that is relative to a descriptor, so the path that the
// descriptor was opened by stands in for it.
#include "descriptors.h"
#include "interfaces.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <system_calls.h>

enum {
    IRT_OPEN_FLAGS =
        O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NONBLOCK | O_DSYNC | O_DIRECTORY,
};

static unsigned creation_mask = 022;

// Makes *path independent of the folder, using the buffer if need be.
static long resolve(int folder, const char **path, char buffer[PATH_MAX])
{
    if (folder == AT_FDCWD || **path == '/')
        return 0;
    if (!**path)
        return -ENOENT;
    long length = __descriptor_path(folder, buffer);
    if (length < 0)
        return length;
    buffer[length] = '/';
    size_t room = (size_t)(PATH_MAX - length - 1);
    if (strlcpy(buffer + length + 1, *path, room) >= room)
        return -ENAMETOOLONG;
    *path = buffer;
    return 0;
}

long __nacl_openat(int folder, const char *path, int flags, unsigned mode)
{
    char buffer[PATH_MAX];
    long result = resolve(folder, &path, buffer);
    if (result)
        return result;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return -EOPNOTSUPP;
    struct kstat status;
    if ((flags & O_NOFOLLOW) && !IRT(filename.lstat, path, &status) && S_ISLNK(status.st_mode))
        return flags & O_DIRECTORY ? -ENOTDIR : -ELOOP;
    int number;
    result =
        IRT(filename.open, path, flags & IRT_OPEN_FLAGS & ~O_PATH, mode & ~creation_mask, &number);
    if (result)
        return result;
    __remember_descriptor(number, path, flags);
    return number;
}

long __nacl_fstatat(int folder, const char *path, struct kstat *status, int flags)
{
    if ((flags & AT_EMPTY_PATH) && !*path && folder != AT_FDCWD)
        return __nacl_fstat(folder, status);
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer)
               ?: (flags & AT_SYMLINK_NOFOLLOW ? IRT(filename.lstat, path, status)
                                               : IRT(filename.stat, path, status));
}

long __nacl_faccessat(int folder, const char *path, int mode)
{
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer) ?: IRT(filename.access, path, mode);
}

long __nacl_fchmodat(int folder, const char *path, unsigned mode)
{
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer) ?: IRT(filename.chmod, path, mode);
}

long __nacl_mkdirat(int folder, const char *path, unsigned mode)
{
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer) ?: IRT(filename.mkdir, path, mode & ~creation_mask);
}

long __nacl_unlinkat(int folder, const char *path, int flags)
{
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer)
               ?: (flags & AT_REMOVEDIR ? IRT(filename.rmdir, path) : IRT(filename.unlink, path));
}

long __nacl_renameat(int folder, const char *path, int new_folder, const char *new_path)
{
    char buffer[PATH_MAX], new_buffer[PATH_MAX];
    long result = resolve(folder, &path, buffer) ?: resolve(new_folder, &new_path, new_buffer);
    return result ?: IRT(filename.rename, path, new_path);
}

long __nacl_linkat(int folder, const char *path, int new_folder, const char *new_path)
{
    char buffer[PATH_MAX], new_buffer[PATH_MAX];
    long result = resolve(folder, &path, buffer) ?: resolve(new_folder, &new_path, new_buffer);
    return result ?: IRT(filename.link, path, new_path);
}

long __nacl_symlinkat(const char *target, int folder, const char *path)
{
    char buffer[PATH_MAX];
    return resolve(folder, &path, buffer) ?: IRT(filename.symlink, target, path);
}

long __nacl_readlinkat(int folder, const char *path, char *target, unsigned long size)
{
    char buffer[PATH_MAX];
    size_t length = 0;
    long result =
        resolve(folder, &path, buffer) ?: IRT(filename.readlink, path, target, size, &length);
    return result ?: (long)length;
}

// Gives the IRT's timeval for one of utimensat's times.
static long choose_time(struct timespec wanted, long long old_seconds, long long old_nanoseconds,
                        struct timespec *chosen)
{
    long result = 0;
    if (wanted.tv_nsec == UTIME_OMIT)
        wanted = (struct timespec){.tv_sec = old_seconds, .tv_nsec = (long)old_nanoseconds};
    else if (wanted.tv_nsec == UTIME_NOW)
        result = __nacl_clock_gettime(CLOCK_REALTIME, &wanted);
    *chosen = (struct timespec){.tv_sec = wanted.tv_sec, .tv_nsec = wanted.tv_nsec / 1000};
    return result;
}

// Without a path, it is the descriptor's own file that changes.
long __nacl_utimensat(int folder, const char *path, const struct timespec *times)
{
    char buffer[PATH_MAX];
    long result = path ? resolve(folder, &path, buffer) : __descriptor_path(folder, buffer);
    if (result < 0)
        return result;
    path = path ?: buffer;
    if (!times)
        return IRT(filename.utimes, path, NULL);
    struct kstat old;
    struct timespec chosen[2];
    if ((result = IRT(filename.stat, path, &old)) ||
        (result = choose_time(times[0], old.st_atime_sec, old.st_atime_nsec, &chosen[0])) ||
        (result = choose_time(times[1], old.st_mtime_sec, old.st_mtime_nsec, &chosen[1])))
        return result;
    return IRT(filename.utimes, path, chosen);
}

long __nacl_truncate(const char *path, long long size)
{
    return IRT(filename.truncate, path, size);
}

struct __attribute__((packed)) irt_entry {
    uint64_t inode;
    int64_t offset;
    uint16_t size;
    char name[];
};

// The IRT's entries have no type. Many programs cannot do without one, so it is looked up.
static size_t convert_entry(int folder, const struct irt_entry *from, struct dirent *to)
{
    struct kstat status;
    bool has_status = !__nacl_fstatat(folder, from->name, &status, AT_SYMLINK_NOFOLLOW);
    size_t size = (offsetof(struct dirent, d_name) + strlen(from->name) + 1 + 7) & ~7U;
    to->d_ino = from->inode;
    to->d_off = from->offset;
    to->d_reclen = (unsigned short)size;
    to->d_type = has_status ? IFTODT(status.st_mode) : DT_UNKNOWN;
    stpcpy(to->d_name, from->name);
    return size;
}

long __nacl_getdents(int folder, void *buffer, unsigned long size)
{
    _Alignas(8) char entries[1024];
    size_t room = size / 2 < sizeof entries ? size / 2 : sizeof entries; // each grows by under half
    size_t filled, converted = 0;
    long result = IRT(fdio.getdents, folder, entries, room, &filled);
    if (result)
        return result;
    for (size_t at = 0; at < filled;) {
        const struct irt_entry *entry = (const struct irt_entry *)(entries + at);
        converted += convert_entry(folder, entry, (struct dirent *)((char *)buffer + converted));
        at += entry->size;
    }
    return (long)converted;
}

long __nacl_getcwd(char *buffer, unsigned long size)
{
    return IRT(filename.getcwd, buffer, size) ?: (long)strlen(buffer) + 1;
}

long __nacl_chdir(const char *path)
{
    __anchor_descriptor_paths();
    return IRT(filename.chdir, path);
}

long __nacl_fchdir(int folder)
{
    __anchor_descriptor_paths();
    return IRT(fdio.fchdir, folder);
}

long __nacl_umask(unsigned mask)
{
    return (long)__atomic_exchange_n(&creation_mask, mask & 0777, __ATOMIC_SEQ_CST);
}

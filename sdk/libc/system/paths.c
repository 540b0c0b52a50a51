// Calls that name a file. Under a runtime without pnacl-irt-posix, those that Native Client has a
// call for still work; one that starts from a descriptor, or needs a flag, gives ENOSYS.
#include "descriptors.h"
#include "posix.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <syscall.h>

enum {
    NACL_OPEN_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NONBLOCK |
                      O_DSYNC | O_DIRECTORY,
};

static unsigned nacl_umask = 022; // Native Client leaves it to the library

static bool is_plain(int folder, const char *path)
{
    return path && (folder == AT_FDCWD || path[0] == '/');
}

#define IF_PLAIN(folder, path, call) (is_plain(folder, path) ? (call) : -ENOSYS)

static int follows(int flags)
{
    return !(flags & AT_SYMLINK_NOFOLLOW);
}

// To the IRT, a null path means the descriptor's own file.
static long choose_object(int folder, const char **path, int flags)
{
    if (!*path)
        return -EFAULT;
    if (flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_NO_AUTOMOUNT))
        return -EINVAL;
    if ((flags & AT_EMPTY_PATH) && !**path)
        *path = folder == AT_FDCWD ? "." : NULL;
    return 0;
}

long __nacl_openat(int folder, const char *path, int flags, unsigned mode)
{
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return -EOPNOTSUPP;
    int number = 0;
    long result = -ENOSYS;
    if (__has_posix())
        result = POSIX(open, folder, path, flags, mode, &number);
    else if (is_plain(folder, path) && !(flags & (O_NOFOLLOW | O_PATH)))
        result = IRT(filename.open, path, flags & NACL_OPEN_FLAGS, mode & ~nacl_umask, &number);
    return result ?: __new_descriptor(number, flags & O_CLOEXEC);
}

long __nacl_fstat(int number, struct kstat *status)
{
    return __has_posix() ? POSIX(stat, number, NULL, true, status)
                         : IRT(fdio.fstat, number, status);
}

long __nacl_fstatat(int folder, const char *path, struct kstat *status, int flags)
{
    long result = choose_object(folder, &path, flags);
    if (result)
        return result;
    if (__has_posix())
        return POSIX(stat, folder, path, follows(flags), status);
    return IF_PLAIN(folder, path,
                    follows(flags) ? IRT(filename.stat, path, status)
                                   : IRT(filename.lstat, path, status));
}

static long stat_file_system(int number, const char *path, struct statfs *status)
{
    struct posix_file_system system = {0};
    long result = POSIX(stat_file_system, number, path, &system);
    *status = (struct statfs){
        .f_type = (unsigned long)system.type,
        .f_bsize = (unsigned long)system.block_size,
        .f_blocks = system.blocks,
        .f_bfree = system.free_blocks,
        .f_bavail = system.available_blocks,
        .f_files = system.files,
        .f_ffree = system.free_files,
        .f_fsid = {{(int)system.id, (int)(system.id >> 32)}},
        .f_namelen = (unsigned long)system.name_limit,
        .f_frsize = (unsigned long)system.fragment_size,
        .f_flags = (unsigned long)system.flags,
    };
    return result;
}

long __nacl_statfs(const char *path, struct statfs *status)
{
    return path ? stat_file_system(AT_FDCWD, path, status) : -EFAULT;
}

long __nacl_fstatfs(int number, struct statfs *status)
{
    return stat_file_system(number, NULL, status);
}

long __nacl_faccessat(int folder, const char *path, int access, int flags)
{
    if ((access & ~(R_OK | W_OK | X_OK)) || (flags & ~(AT_EACCESS | AT_SYMLINK_NOFOLLOW)))
        return -EINVAL;
    if (__has_posix())
        return POSIX(access, folder, path, follows(flags), access);
    return follows(flags) ? IF_PLAIN(folder, path, IRT(filename.access, path, access)) : -ENOSYS;
}

long __nacl_fchmod(int number, unsigned mode)
{
    return __has_posix() ? POSIX(change_mode, number, NULL, true, mode)
                         : IRT(fdio.fchmod, number, mode);
}

long __nacl_fchmodat(int folder, const char *path, unsigned mode, int flags)
{
    long result = choose_object(folder, &path, flags);
    if (result)
        return result;
    if (__has_posix())
        return POSIX(change_mode, folder, path, follows(flags), mode);
    return flags ? -ENOSYS : IF_PLAIN(folder, path, IRT(filename.chmod, path, mode));
}

// As on BSD, this works on a link, though only for the mode that the link has.
int lchmod(const char *path, mode_t mode)
{
    long result = __nacl_fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW);
    return (int)__syscall_ret((unsigned long)result);
}

// As on Linux, this refuses any link. musl's own goes through /proc.
int fchmodat(int folder, const char *path, mode_t mode, int flags)
{
    struct kstat status;
    if (!follows(flags) && __nacl_fstatat(folder, path, &status, flags) == 0 &&
        S_ISLNK(status.st_mode))
        return (int)__syscall_ret((unsigned long)-EOPNOTSUPP);
    return (int)__syscall_ret((unsigned long)__nacl_fchmodat(folder, path, mode, flags));
}

// As for any ordinary user, the only owner that a file can be given is the one that it has.
long __nacl_fchownat(int folder, const char *path, unsigned user, unsigned group, int flags)
{
    struct kstat status;
    long result = __has_posix() ? __nacl_fstatat(folder, path, &status, flags) : -ENOSYS;
    if (result)
        return result;
    bool keeps_user = user == -1U || (user == status.st_uid && user == __GUEST_ID);
    bool keeps_group = group == -1U || (group == status.st_gid && group == __GUEST_ID);
    return keeps_user && keeps_group ? 0 : -EPERM;
}

long __nacl_mkdirat(int folder, const char *path, unsigned mode)
{
    if (__has_posix())
        return POSIX(make_node, folder, path, S_IFDIR | (mode & ~(unsigned)S_IFMT));
    return IF_PLAIN(folder, path, IRT(filename.mkdir, path, mode & ~nacl_umask));
}

long __nacl_mknodat(int folder, const char *path, unsigned mode)
{
    if ((mode & S_IFMT) != 0 && !S_ISREG(mode))
        return S_ISFIFO(mode) ? POSIX(make_node, folder, path, mode) : -EPERM;
    long file = __nacl_openat(folder, path, O_CREAT | O_EXCL, mode);
    return file < 0 ? file : __nacl_close(file);
}

long __nacl_unlinkat(int folder, const char *path, int flags)
{
    if (flags & ~AT_REMOVEDIR)
        return -EINVAL;
    if (__has_posix())
        return POSIX(unlink, folder, path, flags == AT_REMOVEDIR);
    return IF_PLAIN(folder, path, flags ? IRT(filename.rmdir, path) : IRT(filename.unlink, path));
}

long __nacl_renameat(int folder, const char *path, int new_folder, const char *new_path)
{
    if (__has_posix())
        return POSIX(rename, folder, path, new_folder, new_path);
    bool are_plain = is_plain(folder, path) && is_plain(new_folder, new_path);
    return are_plain ? IRT(filename.rename, path, new_path) : -ENOSYS;
}

long __nacl_linkat(int folder, const char *path, int new_folder, const char *new_path, int flags)
{
    if (flags & ~AT_SYMLINK_FOLLOW)
        return -EINVAL;
    if (__has_posix())
        return POSIX(link, folder, path, flags == AT_SYMLINK_FOLLOW, new_folder, new_path);
    bool are_plain = is_plain(folder, path) && is_plain(new_folder, new_path);
    return are_plain && !flags ? IRT(filename.link, path, new_path) : -ENOSYS;
}

long __nacl_symlinkat(const char *target, int folder, const char *path)
{
    if (__has_posix())
        return POSIX(make_symlink, target, folder, path);
    return IF_PLAIN(folder, path, IRT(filename.symlink, target, path));
}

long __nacl_readlinkat(int folder, const char *path, char *target, unsigned long size)
{
    size_t length = 0;
    long result = __has_posix()
                      ? POSIX(read_link, folder, path, target, size, &length)
                      : IF_PLAIN(folder, path, IRT(filename.readlink, path, target, size, &length));
    return result ?: (long)length;
}

// Native Client's call takes whole microseconds, and can neither omit one time nor make it now.
static long set_times_in_nacl(const char *path, const struct timespec *times)
{
    struct timespec microseconds[2];
    for (int index = 0; times && index < 2; index++) {
        if (times[index].tv_nsec == UTIME_NOW || times[index].tv_nsec == UTIME_OMIT)
            return -ENOSYS;
        microseconds[index] = (struct timespec){.tv_sec = times[index].tv_sec,
                                                .tv_nsec = times[index].tv_nsec / 1000};
    }
    return IRT(filename.utimes, path, times ? microseconds : NULL);
}

// futimens passes no path.
long __nacl_utimensat(int folder, const char *path, const struct timespec *times, int flags)
{
    static const struct timespec now[2] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_NOW}};
    long result = path ? choose_object(folder, &path, flags) : 0;
    if (result)
        return result;
    if (__has_posix())
        return POSIX(change_times, folder, path, follows(flags), times ? times : now);
    return flags ? -ENOSYS : IF_PLAIN(folder, path, set_times_in_nacl(path, times));
}

long __nacl_truncate(const char *path, long long size)
{
    return size < 0 ? -EINVAL : IRT(filename.truncate, path, size);
}

long __nacl_getcwd(char *buffer, unsigned long size)
{
    return IRT(filename.getcwd, buffer, size) ?: (long)strlen(buffer) + 1;
}

long __nacl_chdir(const char *path)
{
    return __has_posix() ? POSIX(change_folder, path) : IRT(filename.chdir, path);
}

long __nacl_fchdir(int folder)
{
    return IRT(fdio.fchdir, folder);
}

long __nacl_umask(unsigned mask)
{
    if (__has_posix())
        return (long)__posix.swap_umask(mask);
    return (long)__atomic_exchange_n(&nacl_umask, mask & 0777, __ATOMIC_SEQ_CST);
}

// Calls on an open file.
#include "descriptors.h"
#include "interfaces.h"

#include <lock.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <system_calls.h>

// Parts that together fit in this are copied, which is cheaper than a call for each. A stream's
// buffer and what overflows it usually do.
enum {
    GATHER_SIZE = 2 * BUFSIZ
};

long __nacl_read(int number, void *buffer, unsigned long size)
{
    size_t done;
    return IRT(fdio.read, number, buffer, size, &done) ?: (long)done;
}

static long write_here(int number, const void *buffer, unsigned long size)
{
    size_t done;
    return IRT(fdio.write, number, buffer, size, &done) ?: (long)done;
}

long __nacl_seek(int number, long long offset, int whence, long long *position)
{
    return IRT(fdio.seek, number, offset, whence, position);
}

long __nacl_write(int number, const void *buffer, unsigned long size)
{
    long long end;
    if (__descriptor_needs_seek_to_end(number))
        __nacl_seek(number, 0, SEEK_END, &end);
    return write_here(number, buffer, size);
}

static bool can_gather(const struct iovec *parts, int count)
{
    unsigned long long total = 0;
    for (int i = 0; i < count; i++)
        total += parts[i].iov_len;
    return total <= GATHER_SIZE;
}

typedef long transfer(int number, void *buffer, unsigned long size);

static long transfer_each(transfer *move, int number, const struct iovec *parts, int count)
{
    long total = 0;
    for (int i = 0; i < count; i++) {
        long done = parts[i].iov_len ? move(number, parts[i].iov_base, parts[i].iov_len) : 0;
        if (done < 0)
            return total ?: done;
        total += done;
        if ((size_t)done < parts[i].iov_len)
            break;
    }
    return total;
}

long __nacl_readv(int number, const struct iovec *parts, int count)
{
    if (!can_gather(parts, count))
        return transfer_each(__nacl_read, number, parts, count);
    char gathered[GATHER_SIZE];
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    long total = __nacl_read(number, gathered, size);
    for (long done = 0; done < total; done += (long)parts->iov_len, parts++) {
        size_t left = (size_t)(total - done);
        memcpy(parts->iov_base, gathered + done, left < parts->iov_len ? left : parts->iov_len);
    }
    return total;
}

long __nacl_writev(int number, const struct iovec *parts, int count)
{
    if (!can_gather(parts, count))
        return transfer_each((transfer *)__nacl_write, number, parts, count);
    char gathered[GATHER_SIZE];
    size_t size = 0;
    for (int i = 0; i < count; size += parts[i++].iov_len)
        memcpy(gathered + size, parts[i].iov_base, parts[i].iov_len);
    return __nacl_write(number, gathered, size);
}

// The IRT has only a file position, which is borrowed and put back.
static long transfer_at(transfer *move, int number, void *buffer, size_t size, long long offset)
{
    static volatile int position_locks[16][1];
    volatile int *lock = position_locks[number & 15];
    long long original, moved;
    LOCK(lock);
    long result = __nacl_seek(number, 0, SEEK_CUR, &original);
    if (!result && !(result = __nacl_seek(number, offset, SEEK_SET, &moved))) {
        result = move(number, buffer, size);
        __nacl_seek(number, original, SEEK_SET, &moved);
    }
    UNLOCK(lock);
    return result;
}

long __nacl_pread(int number, void *buffer, unsigned long size, long long offset)
{
    return transfer_at(__nacl_read, number, buffer, size, offset);
}

long __nacl_pwrite(int number, const void *buffer, unsigned long size, long long offset)
{
    return transfer_at((transfer *)write_here, number, (void *)buffer, size, offset);
}

long __nacl_fstat(int number, struct kstat *status)
{
    return IRT(fdio.fstat, number, status);
}

long __nacl_fchmod(int number, unsigned mode)
{
    return IRT(fdio.fchmod, number, mode);
}

long __nacl_fsync(int number)
{
    return IRT(fdio.fsync, number);
}

long __nacl_fdatasync(int number)
{
    return IRT(fdio.fdatasync, number);
}

long __nacl_ftruncate(int number, long long size)
{
    return IRT(fdio.ftruncate, number, size);
}

long __nacl_fallocate(int number, int mode, long long offset, long long size)
{
    if (mode)
        return -EOPNOTSUPP;
    long long end;
    if (offset < 0 || size <= 0 || __builtin_add_overflow(offset, size, &end))
        return -EINVAL;
    struct kstat status;
    long result = __nacl_fstat(number, &status);
    return result || end <= status.st_size ? result : __nacl_ftruncate(number, end);
}

// musl asks for the window's size to learn whether a descriptor is a terminal.
long __nacl_ioctl(int number, int request, void *argument)
{
    int is_terminal = 0;
    if (IRT(fdio.isatty, number, &is_terminal) == -EBADF)
        return -EBADF;
    if (!is_terminal || request != TIOCGWINSZ)
        return -ENOTTY;
    *(struct winsize *)argument = (struct winsize){.ws_row = 24, .ws_col = 80};
    return 0;
}

// Calls on an open file.
#include "posix.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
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

long __nacl_write(int number, const void *buffer, unsigned long size)
{
    size_t done;
    return IRT(fdio.write, number, buffer, size, &done) ?: (long)done;
}

long __nacl_seek(int number, long long offset, int whence, long long *position)
{
    if (whence > SEEK_END && __has_posix())
        return POSIX(seek, number, offset, whence, position);
    return IRT(fdio.seek, number, offset, whence, position);
}

static bool can_gather(const struct iovec *parts, int count)
{
    unsigned long long total = 0;
    for (int i = 0; i < count; i++)
        total += parts[i].iov_len;
    return total <= GATHER_SIZE;
}

static long write_each(int number, const struct iovec *parts, int count)
{
    long total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        long done = part->iov_len ? __nacl_write(number, part->iov_base, part->iov_len) : 0;
        if (done < 0)
            return total ?: done;
        total += done;
        if ((size_t)done < part->iov_len)
            break;
    }
    return total;
}

// Only a file that has a position goes on after the first part: any other might wait for more.
static long read_scattered(int number, const struct iovec *parts, int count)
{
    long total = 0;
    long long position;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        long done = part->iov_len ? __nacl_read(number, part->iov_base, part->iov_len) : 0;
        if (done < 0)
            return total ?: done;
        total += done;
        if ((size_t)done < part->iov_len ||
            (done && IRT(fdio.seek, number, 0, SEEK_CUR, &position)))
            break;
    }
    return total;
}

long __nacl_readv(int number, const struct iovec *parts, int count)
{
    if ((unsigned)count > IOV_MAX)
        return -EINVAL;
    if (!can_gather(parts, count))
        return read_scattered(number, parts, count);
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
    if ((unsigned)count > IOV_MAX)
        return -EINVAL;
    if (!can_gather(parts, count))
        return write_each(number, parts, count);
    char gathered[GATHER_SIZE];
    size_t size = 0;
    for (int i = 0; i < count; size += parts[i++].iov_len)
        memcpy(gathered + size, parts[i].iov_base, parts[i].iov_len);
    return __nacl_write(number, gathered, size);
}

long __nacl_pread(int number, void *buffer, unsigned long size, long long offset)
{
    size_t done = 0;
    return POSIX(read_at, number, buffer, size, offset, &done) ?: (long)done;
}

long __nacl_pwrite(int number, const void *buffer, unsigned long size, long long offset)
{
    size_t done = 0;
    return POSIX(write_at, number, buffer, size, offset, &done) ?: (long)done;
}

static long transfer_at(bool writes, int number, const struct iovec *parts, int count,
                        long long offset)
{
    if ((unsigned)count > IOV_MAX)
        return -EINVAL;
    long total = 0, done = 0;
    for (int index = 0; index < count; index++) {
        struct iovec part = parts[index];
        done = writes ? __nacl_pwrite(number, part.iov_base, part.iov_len, offset + total)
                      : __nacl_pread(number, part.iov_base, part.iov_len, offset + total);
        if (done > 0)
            total += done;
        if (done != (long)part.iov_len)
            break;
    }
    return total ?: done;
}

long __nacl_preadv(int number, const struct iovec *parts, int count, long long offset)
{
    return transfer_at(false, number, parts, count, offset);
}

long __nacl_pwritev(int number, const struct iovec *parts, int count, long long offset)
{
    return transfer_at(true, number, parts, count, offset);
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
    return size < 0 ? -EINVAL : IRT(fdio.ftruncate, number, size);
}

long __nacl_fallocate(int number, int mode, long long offset, long long size)
{
    return POSIX(allocate, number, mode, offset, size);
}

long __nacl_msync(void *address, unsigned long size, int flags)
{
    return POSIX(sync_memory, address, size, flags);
}

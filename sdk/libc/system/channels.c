// Pipes and socket pairs. There are no other sockets.
#include "descriptors.h"
#include "posix.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <system_calls.h>

static long record_ends(long result, const int numbers[2], int flags)
{
    for (int end = 0; !result && end < 2; end++)
        __new_descriptor(numbers[end], flags & O_CLOEXEC);
    return result;
}

long __nacl_pipe(int numbers[2], int flags)
{
    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return -EINVAL;
    return record_ends(POSIX(make_pipe, flags, numbers), numbers, flags);
}

// The two flags in a type have the values of O_CLOEXEC and O_NONBLOCK.
long __nacl_socketpair(int family, int type, int protocol, int numbers[2])
{
    int flags = type & (SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (family != AF_UNIX)
        return -EOPNOTSUPP;
    if (protocol != 0 && protocol != PF_UNIX)
        return -EPROTONOSUPPORT;
    return record_ends(POSIX(make_sockets, type & ~flags, flags, numbers), numbers, flags);
}

long __nacl_sendto(int number, const void *buffer, unsigned long size, int flags,
                   const void *address)
{
    size_t done = 0;
    int manner =
        WAIT_RESTARTS | WAIT_CANCELS | WAIT_WRITES | (flags & MSG_NOSIGNAL ? 0 : WAIT_BREAKS_PIPE);
    if (address)
        return -EISCONN;
    return WAITING(manner, POSIX(send, number, buffer, size, flags, &done)) ?: (long)done;
}

// The other end has no address.
long __nacl_recvfrom(int number, void *buffer, unsigned long size, int flags,
                     unsigned *address_size)
{
    size_t done = 0;
    long result =
        WAITING(WAIT_RESTARTS | WAIT_CANCELS, POSIX(receive, number, buffer, size, flags, &done));
    if (!result && address_size)
        *address_size = 0;
    return result ?: (long)done;
}

static size_t total_size(const struct msghdr *message)
{
    size_t size = 0;
    for (int index = 0; index < message->msg_iovlen; index++)
        if (__builtin_add_overflow(size, message->msg_iov[index].iov_len, &size))
            return SIZE_MAX;
    return size;
}

// The parts are gathered, since they may be one datagram. Descriptors cannot be passed.
long __nacl_sendmsg(int number, const struct msghdr *message, int flags)
{
    if (message->msg_controllen > 0)
        return -EOPNOTSUPP;
    size_t size = total_size(message);
    char *bytes = malloc(size), *end = bytes;
    if (!bytes)
        return -ENOMEM;
    for (int index = 0; index < message->msg_iovlen; index++)
        end = mempcpy(end, message->msg_iov[index].iov_base, message->msg_iov[index].iov_len);
    long result =
        __nacl_sendto(number, bytes, size, flags, message->msg_namelen ? message->msg_name : NULL);
    free(bytes);
    return result;
}

static long socket_type(int number)
{
    int flags = 0;
    return POSIX(get_flags, number, &flags) ?: (flags >> POSIX_SOCKET_TYPE_SHIFT ?: -ENOTSOCK);
}

long __nacl_recvmsg(int number, struct msghdr *message, int flags)
{
    long type = socket_type(number);
    if (type < 0)
        return type;
    size_t room = total_size(message);
    char *bytes = malloc(room);
    if (!bytes)
        return -ENOMEM;
    int whole_size = type == SOCK_STREAM ? 0 : MSG_TRUNC;
    long result = __nacl_recvfrom(number, bytes, room, (flags & ~MSG_CMSG_CLOEXEC) | whole_size,
                                  &message->msg_namelen);
    size_t size = result < 0 ? 0 : (size_t)result, done = 0;
    for (int index = 0; index < message->msg_iovlen && done < size; index++) {
        const struct iovec *part = &message->msg_iov[index];
        size_t count = size - done < part->iov_len ? size - done : part->iov_len;
        memcpy(part->iov_base, bytes + done, count);
        done += count;
    }
    free(bytes);
    message->msg_controllen = 0;
    message->msg_flags = size > room ? MSG_TRUNC : 0;
    return result < 0 || (flags & MSG_TRUNC) ? result : (long)done;
}

long __nacl_shutdown(int number, int direction)
{
    return POSIX(shut_down, number, direction);
}

static long give_value(const void *value, unsigned size, void *result, unsigned *result_size)
{
    memcpy(result, value, size < *result_size ? size : *result_size);
    *result_size = size;
    return 0;
}

long __nacl_getsockname(int number, void *address, unsigned *size)
{
    long type = socket_type(number);
    return type < 0 ? type
                    : give_value(&(sa_family_t){AF_UNIX}, sizeof(sa_family_t), address, size);
}

long __nacl_getsockopt(int number, int level, int option, void *value, unsigned *size)
{
    long type = socket_type(number);
    if (type < 0)
        return type;
    if (level != SOL_SOCKET)
        return -EOPNOTSUPP;
    switch (option) {
    case SO_TYPE: return give_value(&type, sizeof(int), value, size);
    case SO_DOMAIN: return give_value(&(int){AF_UNIX}, sizeof(int), value, size);
    case SO_ERROR:
    case SO_PROTOCOL:
    case SO_ACCEPTCONN: return give_value(&(int){0}, sizeof(int), value, size);
    default: return -ENOPROTOOPT;
    }
}

long __nacl_setsockopt(int number)
{
    long type = socket_type(number);
    return type < 0 ? type : -ENOPROTOOPT;
}

// Pipes and socket pairs, whose two ends are both the guest's, and waiting for any descriptor.
#include "irt/posix/functions.h"

#include "irt/interruptions.h"
#include "irt/open_file.h"
#include "irt/time.h"
#include "sandbox/broker.h"
#include "sandbox/control.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

// What the kernel may buffer for each end, with Linux's default sizes.
#define PIPE_END_MEMORY (64 * (uint64_t)KIB)
#define SOCKET_END_MEMORY (448 * (uint64_t)KIB)

#define ALWAYS_READY (POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM)

static int give_ends(struct broker_request request, const struct open_file *model,
                     const uint32_t access[2], guest_address result)
{
    uint32_t numbers[2];
    if (!guest_writable(result, sizeof numbers))
        return EFAULT;
    if (!charge_memory(2 * model->memory))
        return ENOMEM;
    struct broker_call call = {.request = request};
    int error = broker_call(&call);
    if (error) {
        refund_memory(2 * model->memory);
        return error;
    }
    int errors[2];
    for (size_t end = 0; end < 2; end++) {
        struct open_file file = *model;
        file.descriptor = call.descriptors[end];
        file.handle = BROKER_NO_HANDLE;
        file.flags |= access[end];
        errors[end] = descriptors_add(file_create(&file), 0, &numbers[end]);
    }
    if (!errors[0] && !errors[1])
        return irt_store(result, numbers, sizeof numbers);
    for (size_t end = 0; end < 2; end++)
        if (!errors[end])
            descriptors_close(numbers[end]);
    return errors[0] ? errors[0] : errors[1];
}

IRT_FUNCTION(int, posix_make_pipe, uint32_t flags, guest_address result)
{
    struct open_file model = {FILE_PIPE, .flags = flags & BROKER_OPEN_NONBLOCK,
                              .memory = PIPE_END_MEMORY};
    return give_ends((struct broker_request){.operation = BROKER_MAKE_PIPE}, &model,
                     (const uint32_t[]){O_RDONLY, O_WRONLY}, result);
}

IRT_FUNCTION(int, posix_make_sockets, uint32_t type, uint32_t flags, guest_address result)
{
    struct open_file model = {FILE_SOCKET, .flags = flags & BROKER_OPEN_NONBLOCK,
                              .socket_type = type, .memory = SOCKET_END_MEMORY};
    return give_ends((struct broker_request){BROKER_MAKE_SOCKETS, .socket_type = type}, &model,
                     (const uint32_t[]){O_RDWR, O_RDWR}, result);
}

static int check_socket(const struct open_file *file, int32_t flags, int32_t known_flags)
{
    if (!file)
        return EBADF;
    if (file->kind != FILE_SOCKET)
        return ENOTSOCK;
    return flags & ~known_flags ? EOPNOTSUPP : 0;
}

IRT_FUNCTION(int, posix_send, uint32_t number, guest_address address, uint32_t size, int32_t flags,
             guest_address done)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int error = check_socket(file, flags, MSG_DONTWAIT | MSG_NOSIGNAL | MSG_EOR | MSG_MORE);
    struct bytes bytes = {guest_readable(address, size), size};
    size_t count = 0;
    if (!error)
        error = bytes.data ? file_send(file, bytes, flags, &count) : EFAULT;
    return error ? error : irt_store_u32(done, (uint32_t)count);
}

IRT_FUNCTION(int, posix_receive, uint32_t number, guest_address address, uint32_t size,
             int32_t flags, guest_address done)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int error = check_socket(file, flags, MSG_DONTWAIT | MSG_PEEK | MSG_WAITALL | MSG_TRUNC);
    void *buffer = guest_writable(address, size);
    size_t count = 0;
    if (!error)
        error = buffer ? file_receive(file, buffer, size, flags, &count) : EFAULT;
    return error ? error : irt_store_u32(done, (uint32_t)count);
}

IRT_FUNCTION(int, posix_shut_down, uint32_t number, int32_t direction)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int error = check_socket(file, 0, 0);
    if (error)
        return error;
    return shutdown(file->descriptor, direction) == 0 ? 0 : errno;
}

IRT_FUNCTION(int, posix_count_unread, uint32_t number, guest_address result)
{
    AUTO_RELEASE struct open_file *file = descriptors_hold(number);
    int descriptor, count, error = file_descriptor(file, &descriptor);
    if (error)
        return error == EINVAL ? ENOTTY : error;
    return ioctl(descriptor, FIONREAD, &count) == 0 ? irt_store_u32(result, (uint32_t)count)
                                                    : errno;
}

// The answer for a file that the kernel cannot be asked about, or else 0.
static short known_events(const struct pollfd *entry, const struct open_file *file)
{
    if (entry->fd < 0)
        return 0;
    if (!file || file->kind == FILE_PATH)
        return POLLNVAL;
    return (short)(file->descriptor < 0 ? entry->events & ALWAYS_READY : 0);
}

// The deadline is a timespec on CLOCK_MONOTONIC.
IRT_FUNCTION(int, posix_poll, guest_address address, uint32_t count, guest_address deadline_or_null)
{
    struct pollfd entries[GUEST_DESCRIPTOR_LIMIT], real[GUEST_DESCRIPTOR_LIMIT];
    struct open_file *files[GUEST_DESCRIPTOR_LIMIT];
    if (count > GUEST_DESCRIPTOR_LIMIT)
        return EINVAL;
    if (!guest_read(address, entries, count * sizeof *entries))
        return EFAULT;
    int64_t deadline = NO_DEADLINE;
    int error = deadline_or_null ? read_guest_timespec(deadline_or_null, &deadline) : 0;
    if (error)
        return error;
    output_flush();
    bool has_answer = false;
    for (uint32_t index = 0; index < count; index++) {
        struct open_file *file = files[index] = descriptors_hold((uint32_t)entries[index].fd);
        entries[index].revents = known_events(&entries[index], file);
        has_answer |= entries[index].revents != 0;
        real[index] = (struct pollfd){file ? file->descriptor : -1, entries[index].events, 0};
    }
    error = interruptible_poll(real, count, has_answer ? 0 : deadline);
    for (uint32_t index = 0; index < count; index++) {
        entries[index].revents = (short)(entries[index].revents | real[index].revents);
        file_release(&files[index]);
    }
    return error && !has_answer ? error : irt_store(address, entries, count * sizeof *entries);
}

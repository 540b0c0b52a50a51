#include "protocol/channel.h"

#include "base/common.h"

#include <string.h>
#include <sys/socket.h>

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool channel_send(int channel, const void *message, size_t size, int descriptor)
{
    if (descriptor < 0) // the filters allow send, but not sendmsg
        return TEMP_FAILURE_RETRY(send(channel, message, size, MSG_NOSIGNAL)) >= 0;

    union descriptor_space space = {.bytes = {0}};
    space.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    space.header.cmsg_level = SOL_SOCKET;
    space.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&space.header), &descriptor, sizeof descriptor);
    struct iovec part = {(void *)message, size};
    struct msghdr header = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
    return TEMP_FAILURE_RETRY(sendmsg(channel, &header, MSG_NOSIGNAL)) >= 0;
}

ssize_t channel_receive(int channel, void *message, size_t capacity, int *descriptor)
{
    union descriptor_space space = {.bytes = {0}};
    struct iovec part = {message, capacity};
    struct msghdr header = {.msg_iov = &part, .msg_iovlen = 1};
    if (descriptor) {
        *descriptor = -1;
        header.msg_control = &space;
        header.msg_controllen = CMSG_LEN(sizeof(int)); // the padding would admit a second one
    }
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(channel, &header, MSG_CMSG_CLOEXEC));
    if (size < 0)
        return errno == ECONNRESET ? 0 : -1;

    AUTO_CLOSE int received = -1;
    if (space.header.cmsg_level == SOL_SOCKET && space.header.cmsg_type == SCM_RIGHTS)
        memcpy(&received, CMSG_DATA(&space.header), sizeof received);
    if (header.msg_flags & MSG_TRUNC) {
        errno = EMSGSIZE;
        return -1;
    }
    if (descriptor && size > 0)
        *descriptor = take_descriptor(&received);
    return size;
}

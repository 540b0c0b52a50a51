// Pipes, socket pairs, and waiting for them.
#include "check.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

static int ends[2];
static char large[300000];

static void *write_much(void *unused)
{
    usleep(5000);
    CHECK(write(ends[1], large, sizeof large) == sizeof large && close(ends[1]) == 0);
    return unused;
}

CASE(poll_waits_for_a_pipe)
{
    pthread_t thread;
    CHECK(pipe(ends) == 0);
    struct pollfd entries[] = {{ends[0], POLLIN, 0}, {-1, POLLIN, 0}, {500, POLLIN, 0}};
    CHECK(poll(entries, 2, 2) == 0 && poll(entries, 3, -1) == 1 && entries[2].revents == POLLNVAL);
    CHECK(pthread_create(&thread, NULL, write_much, NULL) == 0);
    CHECK(poll(entries, 2, -1) == 1 && (entries[0].revents & POLLIN));
    size_t total = 0;
    char bytes[5000];
    for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
        total += (size_t)count;
    CHECK(total == sizeof large && poll(entries, 1, 0) == 1 && entries[0].revents == POLLHUP);
}

CASE(duplicates_share_whether_they_wait)
{
    char byte;
    int unread;
    CHECK(pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_GETFD) == FD_CLOEXEC);
    CHECK(fcntl(dup(ends[0]), F_SETFL, O_NONBLOCK) == 0 && fcntl(ends[0], F_GETFL) == O_NONBLOCK);
    CHECK_FAILS(read(ends[0], &byte, 1), EAGAIN);
    CHECK_FAILS(lseek(ends[0], 0, SEEK_CUR), ESPIPE);
    CHECK(ioctl(ends[1], FIONBIO, &(int){1}) == 0);
    ssize_t count = write(ends[1], large, sizeof large);
    CHECK(count > 0 && ioctl(ends[0], FIONREAD, &unread) == 0 && unread == count);
    CHECK_FAILS(write(ends[1], large, sizeof large), EAGAIN);
}

CASE(select_reports_only_what_is_ready)
{
    fd_set readers = {0}, writers = {0};
    CHECK(pipe(ends) == 0);
    FD_SET((unsigned)ends[0], &readers);
    FD_SET((unsigned)ends[1], &writers);
    CHECK(select(10, &readers, &writers, NULL, NULL) == 1);
    CHECK(!FD_ISSET((unsigned)ends[0], &readers) && FD_ISSET((unsigned)ends[1], &writers));
    FD_SET(9U, &readers);
    CHECK_FAILS(select(10, &readers, NULL, NULL, NULL), EBADF);
}

CASE(socket_pairs_carry_streams_and_datagrams)
{
    char text[8] = "";
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(write(ends[0], "ab", 2) == 2 && send(ends[0], "cd", 2, 0) == 2);
    CHECK(recv(ends[1], text, 1, MSG_PEEK) == 1 && recv(ends[1], text, 4, MSG_WAITALL) == 4);
    CHECK_TEXT(text, "abcd");
    CHECK_FAILS(recv(ends[1], text, 1, MSG_DONTWAIT), EAGAIN);
    CHECK(shutdown(ends[0], SHUT_WR) == 0 && read(ends[1], text, 1) == 0);
    CHECK_FAILS(send(ends[0], "x", 1, MSG_NOSIGNAL), EPIPE);

    int type;
    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    CHECK(getsockopt(ends[0], SOL_SOCKET, SO_TYPE, &type, &(socklen_t){4}) == 0);
    struct msghdr message = {.msg_iov = (struct iovec[]){{text, 2}, {text + 2, 1}},
                             .msg_iovlen = 2};
    CHECK(type == SOCK_DGRAM && send(ends[0], "first", 5, 0) == 5);
    CHECK(recvmsg(ends[1], &message, 0) == 3 && message.msg_flags == MSG_TRUNC);
    CHECK(sendmsg(ends[1], &message, 0) == 3 && read(ends[0], text, sizeof text) == 3);
    CHECK_FAILS(send(1, "x", 1, 0), ENOTSOCK);
}

static void *read_a_line(void *stream)
{
    char line[8];
    return fgets(line, sizeof line, stream) ? NULL : stream;
}

CASE(exit_does_not_wait_for_a_reader)
{
    pthread_t thread;
    CHECK(pipe(ends) == 0 && dup2(ends[0], 0) == 0);
    CHECK(pthread_create(&thread, NULL, read_a_line, stdin) == 0);
    while (ftrylockfile(stdin) == 0) {
        funlockfile(stdin);
        usleep(100);
    }
}

static void *read_a_byte(void *unused)
{
    CHECK(read(ends[0], &(char){0}, 1) == 2);
    return unused;
}

CASE(cancellation_ends_a_read)
{
    CHECK(pipe(ends) == 0);
    for (unsigned round = 0; round < 20; round++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, read_a_byte, NULL) == 0 && usleep(round * 20) == 0);
        CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
        CHECK(result == PTHREAD_CANCELED);
    }
}

// The IRT cannot tell whether a call would wait, so every open descriptor counts as ready.
#include "interfaces.h"

#include <poll.h>
#include <stdbool.h>
#include <sys/select.h>
#include <unistd.h>

static bool is_open(int number)
{
    struct kstat status;
    return !IRT(fdio.fstat, number, &status);
}

static int wait_for_nothing(const struct timespec *timeout)
{
    if (timeout)
        return nanosleep(timeout, NULL);
    return pause();
}

int ppoll(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
          const sigset_t *mask)
{
    (void)mask;
    int ready = 0;
    for (struct pollfd *entry = entries; entry < entries + count; entry++) {
        int possible = entry->events & (POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM);
        entry->revents = (short)(entry->fd < 0 ? 0 : is_open(entry->fd) ? possible : POLLNVAL);
        ready += entry->revents != 0;
    }
    return ready ?: wait_for_nothing(timeout);
}

int poll(struct pollfd *entries, nfds_t count, int milliseconds)
{
    struct timespec timeout = {.tv_sec = milliseconds / 1000,
                               .tv_nsec = milliseconds % 1000 * 1000000L};
    return ppoll(entries, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

static int is_in(int number, const fd_set *set)
{
    return set && FD_ISSET((unsigned)number, set);
}

int pselect(int limit, fd_set *readers, fd_set *writers, fd_set *exceptional,
            const struct timespec *timeout, const sigset_t *mask)
{
    (void)mask;
    int ready = 0;
    for (int number = 0; number < limit; number++) {
        int wanted = is_in(number, readers) + is_in(number, writers);
        if (wanted && !is_open(number)) {
            errno = EBADF;
            return -1;
        }
        ready += wanted;
        if (exceptional)
            FD_CLR((unsigned)number, exceptional);
    }
    return ready ?: wait_for_nothing(timeout);
}

int select(int limit, fd_set *readers, fd_set *writers, fd_set *exceptional, struct timeval *time)
{
    struct timespec timeout = {0};
    if (time) {
        timeout.tv_sec = time->tv_sec + time->tv_usec / 1000000;
        timeout.tv_nsec = (long)(time->tv_usec % 1000000 * 1000);
    }
    return pselect(limit, readers, writers, exceptional, time ? &timeout : NULL, NULL);
}

// Nothing can end this but a cancellation.
int pause(void)
{
    for (;;)
        nanosleep(&(struct timespec){.tv_sec = INT32_MAX}, NULL);
}

// poll, and select on top of it.
#include "clocks.h"
#include "posix.h"

#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <syscall.h>

#define READABLE (POLLIN | POLLHUP | POLLERR)
#define WRITABLE (POLLOUT | POLLERR)

static long poll_until(struct pollfd *entries, nfds_t count, const struct timespec *deadline)
{
    long result = WAITING(WAIT_CANCELS, POSIX(poll, entries, count, deadline));
    for (nfds_t index = 0; result >= 0 && index < count; index++)
        result += entries[index].revents != 0;
    return result;
}

static long poll_for(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
                     const sigset_t *mask)
{
    if (timeout && !__is_duration(timeout))
        return -EINVAL;
    if (count == 0 && timeout && !mask) // a sleep, which any runtime can do
        return __nacl_sleep(CLOCK_MONOTONIC, 0, timeout, NULL, WAIT_CANCELS);
    struct timespec deadline = {0};
    if (timeout && (timeout->tv_sec || timeout->tv_nsec))
        deadline = __deadline_after(CLOCK_MONOTONIC, *timeout);
    uint64_t outer_mask = mask ? __set_mask_for_wait(mask) : 0;
    long result = poll_until(entries, count, timeout ? &deadline : NULL);
    if (mask)
        __nacl_sigprocmask(SIG_SETMASK, &outer_mask, NULL);
    return result;
}

int ppoll(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
          const sigset_t *mask)
{
    return (int)__syscall_ret((unsigned long)poll_for(entries, count, timeout, mask));
}

int poll(struct pollfd *entries, nfds_t count, int milliseconds)
{
    struct timespec timeout = {.tv_sec = milliseconds / 1000,
                               .tv_nsec = milliseconds % 1000 * 1000000L};
    return ppoll(entries, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

struct selection {
    fd_set *set;
    short asked, answering;
};

static nfds_t list_entries(int limit, const struct selection selections[3], struct pollfd *entries)
{
    nfds_t count = 0;
    for (unsigned number = 0; number < (unsigned)limit; number++) {
        int events = 0;
        for (const struct selection *each = selections; each < selections + 3; each++)
            if (each->set && FD_ISSET(number, each->set))
                events |= each->asked;
        if (events)
            entries[count++] = (struct pollfd){(int)number, (short)events, 0};
    }
    return count;
}

static bool is_ready(const struct pollfd *entry, const struct selection *selection)
{
    return (entry->events & selection->asked) && (entry->revents & selection->answering);
}

// poll also reports a hang-up that select was not asked about. Such entries are left out from then
// on, or they would end every wait at once.
static long count_ready(struct pollfd *entries, nfds_t count, const struct selection selections[3])
{
    long total = 0;
    for (struct pollfd *entry = entries; entry < entries + count; entry++) {
        if (entry->revents & POLLNVAL)
            return -EBADF;
        int ready = 0;
        for (const struct selection *each = selections; each < selections + 3; each++)
            ready += is_ready(entry, each);
        if (entry->revents && !ready)
            entry->fd = ~entry->fd;
        total += ready;
    }
    return total;
}

int pselect(int limit, fd_set *readers, fd_set *writers, fd_set *exceptional,
            const struct timespec *timeout, const sigset_t *mask)
{
    if (limit < 0)
        return (int)__syscall_ret((unsigned long)-EINVAL);
    const struct selection selections[] = {
        {readers, POLLIN, READABLE}, {writers, POLLOUT, WRITABLE}, {exceptional, POLLPRI, POLLPRI}};
    struct pollfd entries[FD_SETSIZE];
    nfds_t count = list_entries(limit < FD_SETSIZE ? limit : FD_SETSIZE, selections, entries);
    long polled, ready = 0;
    while (ready == 0 && (polled = poll_for(entries, count, timeout, mask)) != 0)
        ready = polled < 0 ? polled : count_ready(entries, count, selections);
    if (ready < 0)
        return (int)__syscall_ret((unsigned long)ready);
    for (const struct pollfd *entry = entries; entry < entries + count; entry++) {
        unsigned number = (unsigned)(entry->fd < 0 ? ~entry->fd : entry->fd);
        for (const struct selection *each = selections; each < selections + 3; each++)
            if (each->set && !is_ready(entry, each))
                FD_CLR(number, each->set);
    }
    return (int)ready;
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

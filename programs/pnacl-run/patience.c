// O_NONBLOCK would change the stream for every process that shares it. Instead, a timer interrupts
// the write. It repeats, since a signal that comes just before a write would not stop that write.
#include "programs/pnacl-run/patience.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#define REPEAT_MICROSECONDS 50000
#define LONGEST_SECONDS 1e8

static volatile sig_atomic_t alarm_count;

static void note_alarm(int number)
{
    (void)number;
    alarm_count++;
}

void patience_limit(double seconds)
{
    if (seconds > LONGEST_SECONDS)
        return;
    sigset_t only_alarm;
    sigemptyset(&only_alarm);
    sigaddset(&only_alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_alarm}, NULL);
    sigprocmask(SIG_UNBLOCK, &only_alarm, NULL);
    time_t whole = (time_t)seconds;
    struct itimerval timer = {
        .it_value = {whole, (suseconds_t)((seconds - (double)whole) * 999999) + 1},
        .it_interval = {0, REPEAT_MICROSECONDS},
    };
    setitimer(ITIMER_REAL, &timer, NULL);
}

bool write_patiently(int descriptor, const void *data, size_t size)
{
    const char *rest = data;
    for (sig_atomic_t alarms_before = alarm_count; size > 0;) {
        ssize_t count = write(descriptor, rest, size);
        if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (count < 0 && errno != EINTR)
            return false;
        if (count > 0) {
            rest += count;
            size -= (size_t)count;
        }
        if (size > 0 && alarm_count != alarms_before) {
            errno = ETIMEDOUT;
            return false;
        }
    }
    return true;
}

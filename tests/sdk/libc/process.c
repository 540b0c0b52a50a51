#include "check.h"

#include <dlfcn.h>
#include <irt.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

CASE(the_impossible_fails_with_enosys)
{
    CHECK_FAILS(fork(), ENOSYS);
    CHECK_FAILS(socket(AF_INET, SOCK_STREAM, 0), ENOSYS);
    CHECK_FAILS(execl("/program", "program", NULL), ENOSYS);
    CHECK_FAILS(system("true"), ENOSYS);
    CHECK(!dlopen("library.so", RTLD_NOW) && dlerror() && !dlerror());
}

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

CASE(clocks_advance)
{
    int64_t start = nanoseconds(CLOCK_MONOTONIC);
    CHECK(usleep(2000) == 0 && poll(NULL, 0, 3) == 0);
    CHECK(nanoseconds(CLOCK_MONOTONIC) - start >= 5000000);
    struct rusage usage;
    CHECK(clock() > 0 && getrusage(RUSAGE_SELF, &usage) == 0 && time(NULL) > 1600000000);
    CHECK(usage.ru_utime.tv_sec || usage.ru_utime.tv_usec);

    char text[40];
    strftime(text, sizeof text, "%F %T", gmtime(&(time_t){1LL << 32}));
    CHECK_TEXT(text, "2106-02-07 06:28:16");
}

static sigjmp_buf before_signal;
static volatile int signal_count;

static void count_and_leave(int signal)
{
    signal_count += signal == SIGUSR1;
    siglongjmp(before_signal, signal_count);
}

CASE(a_raised_signal_runs_its_handler_once_unblocked)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_and_leave}, NULL) == 0);
    switch (sigsetjmp(before_signal, 1)) {
    case 0:
        CHECK(!sigprocmask(SIG_BLOCK, &set, NULL) && !raise(SIGUSR1) && signal_count == 0);
        sigprocmask(SIG_UNBLOCK, &set, NULL);
        break;
    case 1:
        kill(getpid(), SIGUSR1); // the jump has unblocked it
        break;
    default: break;
    }
    CHECK(signal_count == 2);
}

CASE(interfaces_can_be_queried)
{
    int (*get_bytes)(void *, size_t, size_t *);
    uint64_t first = 0, second = 0;
    size_t done;
    CHECK(nacl_interface_query("nacl-irt-random-0.1", &get_bytes, sizeof get_bytes) == 4);
    CHECK(!get_bytes(&first, sizeof first, &done) && !getentropy(&second, sizeof second));
    CHECK(first != second && !nacl_interface_query("unknown", &first, sizeof first));
}

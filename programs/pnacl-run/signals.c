#include "programs/pnacl-run/signals.h"

#include "base/clock.h"
#include "base/common.h"
#include "programs/pnacl-run/patience.h"

#include <signal.h>

// How long the program may take to end in good order. Until then a second signal is ignored:
// timeout(1) sends each one twice, to its child and then to the whole process group.
#define GRACE_SECONDS 1

// A guest that handles SIGTERM has this long to end by itself.
#define CLEAN_UP_SECONDS 5

// A guest that handles SIGINT is ended all the same by the third within this time.
#define INSISTENCE_SECONDS 3

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

// Loading cannot be interrupted, and a handler cannot make JSON, so these are made beforehand.
static char *early_reports[COUNT_OF(ending_signals)];

static struct progress *progress_line;
static struct report *run_report;

static _Atomic enum {
    LOADING,
    RUNNING,
    FINISHED
} stage;

static pnacl_instance *_Atomic target;
static volatile sig_atomic_t received;
static _Atomic uint32_t offered; // bit N: the guest has taken signal N
static sigset_t mask_before_hold;

void die_by_signal(int number)
{
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only_this, NULL);
    raise(number);
    _exit(128 + number); // process 1 of a container is immune to default actions
}

static _Noreturn void end_while_loading(int number)
{
    progress_clear(progress_line);
    for (size_t index = 0; index < COUNT_OF(ending_signals); index++)
        if (ending_signals[index] == number && early_reports[index])
            report_write(run_report, early_reports[index]);
    die_by_signal(number);
}

static void end_run(int number)
{
    static int64_t end_of_grace;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (stage == FINISHED && now >= end_of_grace)
        die_by_signal(number);
    if (received)
        return;
    int saved = errno;
    received = number;
    end_of_grace = now + GRACE_SECONDS * NANOSECONDS_PER_SECOND;
    patience_limit(GRACE_SECONDS);
    if (stage == LOADING)
        end_while_loading(number);
    if (target)
        pnacl_instance_kill(target);
    errno = saved;
}

static void end_after_clean_up(int number)
{
    (void)number;
    if (stage == RUNNING)
        end_run(SIGTERM);
}

// Returns whether the timer is set. SIGALRM is in use for patience.
static bool limit_clean_up(void)
{
    struct sigaction action = {.sa_handler = end_after_clean_up, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM};
    timer_t timer;
    sigfillset(&action.sa_mask);
    return sigaction(SIGVTALRM, &action, NULL) == 0 &&
           timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = CLEAN_UP_SECONDS},
                         NULL) == 0;
}

static bool is_insistent(void)
{
    static int64_t last, before_last;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    bool is_third = before_last && now - before_last < INSISTENCE_SECONDS * NANOSECONDS_PER_SECOND;
    before_last = last;
    last = now;
    return is_third;
}

// Returns whether the guest deals with the signal itself.
static bool offer(int number)
{
    if (stage != RUNNING || !target || received)
        return false;
    if (number == SIGINT && is_insistent())
        return false;
    if (!pnacl_instance_signal(target, number))
        return false;
    if (number == SIGTERM && !signals_were_offered(SIGTERM) && !limit_clean_up())
        return false;
    offered |= 1U << number;
    return true;
}

static void handle(int number)
{
    if (!offer(number) && number != SIGWINCH && number != SIGCONT)
        end_run(number);
}

void signals_install(struct progress *progress, struct report *report)
{
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    progress_line = progress;
    run_report = report;
    for (size_t index = 0; index < COUNT_OF(ending_signals); index++) {
        int number = ending_signals[index];
        pnacl_outcome outcome = {
            .ending = PNACL_KILLED, .signal = number, .message = "killed before the guest started"};
        if (report->path)
            early_reports[index] = report_compose(128 + number, NULL, &outcome);
        sigaddset(&action.sa_mask, number);
    }
    for (size_t index = 0; index < COUNT_OF(ending_signals); index++) {
        struct sigaction before;
        if (sigaction(ending_signals[index], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending_signals[index], &action, NULL);
    }
    sigaction(SIGWINCH, &action, NULL);
    sigaction(SIGCONT, &action, NULL);
    signal(SIGCHLD, SIG_DFL); // if it is ignored, nobody learns how a child ended
    signal(SIGXFSZ, SIG_IGN); // a cache entry that is too large is only not stored
}

void signals_hold(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask_before_hold);
}

void signals_direct_to(pnacl_instance *instance)
{
    target = instance;
    stage = RUNNING;
    sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}

bool signals_were_offered(int number)
{
    return number < 32 && (offered & 1U << number);
}

int signals_received(void)
{
    return received;
}

void signals_finish(void)
{
    stage = FINISHED;
}

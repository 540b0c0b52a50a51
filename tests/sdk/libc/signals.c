#include "check.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static _Atomic int handled;
static pthread_t _Atomic handling_thread;
static int ends[2];

static void count(int number)
{
    (void)number;
    handling_thread = pthread_self();
    handled++;
}

static void handle(int number, void (*handler)(int), int flags)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) ==
          0);
}

static void tick(int which)
{
    CHECK(setitimer(which, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL) == 0);
}

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

CASE(an_alarm_ends_each_kind_of_wait)
{
    sem_t semaphore;
    struct timespec left;
    handle(SIGALRM, count, 0);
    CHECK(alarm(100) == 0 && alarm(0) == 100 && pipe(ends) == 0 && sem_init(&semaphore, 0, 0) == 0);
    tick(ITIMER_REAL);
    CHECK_FAILS(pause(), EINTR);
    CHECK_FAILS(read(ends[0], &(char){0}, 1), EINTR);
    CHECK_FAILS(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1), EINTR);
    CHECK_FAILS(sem_wait(&semaphore), EINTR);
    CHECK_FAILS(nanosleep(&(struct timespec){.tv_sec = 1000}, &left), EINTR);
    CHECK(left.tv_sec > 500 && handled >= 5);
    handle(SIGALRM, count, SA_RESTART);
}

static void write_at_the_third(int number)
{
    if (++handled == 3)
        CHECK(write(ends[1], &number, 1) == 1);
}

CASE(a_read_restarts_after_a_handler)
{
    CHECK(pipe(ends) == 0);
    handle(SIGALRM, write_at_the_third, SA_RESTART);
    tick(ITIMER_REAL);
    CHECK(read(ends[0], &(char){0}, 1) == 1);
}

CASE(a_handler_runs_while_its_thread_computes)
{
    handle(SIGPROF, count, SA_RESTART);
    tick(ITIMER_PROF);
    while (handled < 3)
        continue;
    block(SIGPROF);
    int before = handled;
    CHECK(usleep(20000) == 0 && handled == before);
}

static sigjmp_buf before_wait;

static void leave(int number)
{
    siglongjmp(before_wait, number);
}

CASE(a_handler_can_jump_out_of_a_wait)
{
    sigset_t none;
    sigemptyset(&none);
    block(SIGALRM);
    handle(SIGALRM, leave, 0);
    tick(ITIMER_REAL);
    for (volatile int round = 0; round < 3; round++)
        if (sigsetjmp(before_wait, 1) == 0)
            CHECK(sigsuspend(&none) == 0);
}

static void *wait_for_two(void *set)
{
    int number;
    sigset_t none;
    sigemptyset(&none);
    CHECK(sigwait(set, &number) == 0 && number == SIGUSR2 && handled == 0);
    CHECK_FAILS(sigsuspend(&none), EINTR);
    return NULL;
}

CASE(pthread_kill_reaches_its_thread)
{
    pthread_t thread;
    handle(SIGUSR1, count, 0);
    block(SIGUSR1);
    sigset_t set = block(SIGUSR2);
    CHECK(pthread_create(&thread, NULL, wait_for_two, &set) == 0);
    CHECK(pthread_kill(thread, SIGUSR1) == 0 && kill(getpid(), SIGUSR2) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && handled == 1 && handling_thread == thread);
}

static _Atomic int stage;

static void *compute_until_signalled(void *unused)
{
    stage = 1;
    while (stage != 2)
        continue;
    return unused;
}

CASE(a_thread_does_not_end_with_a_signal_unhandled)
{
    pthread_t thread;
    handle(SIGURG, count, 0);
    CHECK(pthread_create(&thread, NULL, compute_until_signalled, NULL) == 0);
    while (stage != 1)
        sched_yield();
    CHECK(pthread_kill(thread, SIGURG) == 0);
    stage = 2;
    CHECK(pthread_join(thread, NULL) == 0);
    while (handled == 0) // the signal thread may be running the handler
        sched_yield();
}

CASE(real_time_signals_and_timers_carry_values)
{
    sigset_t set = block(SIGRTMIN);
    siginfo_t got;
    for (int value = 0; value < 3; value++)
        CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){value}) == 0);
    for (int value = 0; value < 3; value++)
        CHECK(sigwaitinfo(&set, &got) == SIGRTMIN && got.si_value.sival_int == value);
    CHECK_FAILS(sigtimedwait(&set, &got, &(struct timespec){.tv_nsec = 1000}), EAGAIN);

    timer_t timer;
    struct sigevent event = {.sigev_signo = SIGRTMIN, .sigev_value = {7}};
    struct timespec period = {.tv_nsec = 1000000};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    do
        CHECK(usleep(5000) == 0 && sigwaitinfo(&set, &got) == SIGRTMIN);
    while (timer_getoverrun(timer) == 0);
    CHECK(got.si_code == SI_TIMER && got.si_value.sival_int == 7 && timer_delete(timer) == 0);
}

static char own_stack[32768];

static void check_stack(int number)
{
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
    CHECK((uintptr_t)&stack - (uintptr_t)own_stack < sizeof own_stack);
    count(number);
}

CASE(a_handler_can_have_its_own_stack)
{
    stack_t stack = {.ss_sp = own_stack, .ss_size = sizeof own_stack};
    handle(SIGURG, check_stack, SA_ONSTACK);
    CHECK(sigaltstack(&stack, NULL) == 0 && raise(SIGURG) == 0 && handled == 1);
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == 0);
}

CASE(a_broken_pipe_raises_its_signal)
{
    handle(SIGPIPE, count, 0);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK_FAILS(write(ends[1], "x", 1), EPIPE);
    CHECK(handled == 1);
}

CASE(the_signal_thread_keeps_no_program_alive)
{
    handle(SIGINT, count, 0);
    puts("passed");
    pthread_exit(NULL);
}

static void *never_runs(void *unused)
{
    abort();
    return unused;
}

CASE(real_time_scheduling_is_refused)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
    pthread_attr_setschedparam(&attributes, &(struct sched_param){.sched_priority = 1});
    CHECK(pthread_create(&thread, &attributes, never_runs, NULL) == EPERM);
}

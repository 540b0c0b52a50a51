#include "runtime/process.h"

#include "base/common.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/personality.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define ASK_PERSONALITY 0xffffffffUL

// These functions return 0 or an error number, as posix_spawn does.

// A source whose number is an earlier target is overwritten before its turn, so it is copied.
// So is the placeholder, which is closed before the helper starts.
static int arrange_descriptors(posix_spawn_file_actions_t *actions, const int *descriptors,
                               int count, int *copies)
{
    AUTO_CLOSE int placeholder = open_placeholder();
    if (placeholder < 0)
        return errno;
    for (int target = 0; target < count; target++) {
        int source = descriptors[target] < 0 ? placeholder : descriptors[target];
        if (source == placeholder || (source < target && descriptors[source] != source)) {
            source = copies[target] = fcntl(source, F_DUPFD_CLOEXEC, count);
            if (source < 0)
                return errno;
        }
        int cause = posix_spawn_file_actions_adddup2(actions, source, target);
        if (cause)
            return cause;
    }
    return posix_spawn_file_actions_addclosefrom_np(actions, count);
}

// The terminal sends its signals to the whole process group. What they mean is up to the host.
static sigset_t signals_to_block(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGXFSZ); // a guest cannot catch it, but can cope with EFBIG
    return signals;
}

static void arrange_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    signals = signals_to_block();
    posix_spawnattr_setsigmask(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

// A 32-bit program inherits READ_IMPLIES_EXEC, which would make all its data executable, whatever
// its filter says of mmap. The setting is this thread's own. Returns whether it was on.
static bool stop_implying_execution(void)
{
    int persona = personality(ASK_PERSONALITY);
    return persona != -1 && (persona & READ_IMPLIES_EXEC) &&
           personality((unsigned)persona & ~(unsigned)READ_IMPLIES_EXEC) != -1;
}

static void imply_execution(void)
{
    personality((unsigned)personality(ASK_PERSONALITY) | READ_IMPLIES_EXEC);
}

static int spawn(pid_t *id, char *path, const int *descriptors, int count)
{
    int copies[PROCESS_DESCRIPTOR_LIMIT];
    for (size_t index = 0; index < COUNT_OF(copies); index++)
        copies[index] = -1;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    arrange_signals(&attributes);
    int cause = arrange_descriptors(&actions, descriptors, count, copies);
    if (!cause)
        cause =
            posix_spawn(id, path, &actions, &attributes, (char *[]){path, NULL}, (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t index = 0; index < COUNT_OF(copies); index++)
        close_descriptor(&copies[index]);
    return cause;
}

struct vigil {
    pid_t id;
    int event;
};

static void *keep_vigil(void *argument)
{
    AUTO_FREE struct vigil *vigil = argument;
    siginfo_t information;
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)vigil->id, &information, WEXITED | WNOWAIT));
    eventfd_write(vigil->event, 1);
    return NULL;
}

// gVisor has no pidfd, so there a thread waits for the end and signals an eventfd. That stays open
// until the process has been reaped, which is after the thread's last use of it.
static int watch_with_thread(struct process *process)
{
    AUTO_CLOSE int event = eventfd(0, EFD_CLOEXEC);
    struct vigil *vigil = event < 0 ? NULL : malloc(sizeof *vigil);
    if (!vigil)
        return errno;
    *vigil = (struct vigil){process->id, event};
    pthread_t thread;
    struct error error;
    if (!thread_start(&thread, keep_vigil, vigil, &error)) {
        free(vigil);
        return error.cause;
    }
    pthread_detach(thread);
    process->descriptor = take_descriptor(&event);
    return 0;
}

static int watch(struct process *process)
{
    process->descriptor = pidfd_open(process->id, 0);
    process->is_pidfd = process->descriptor >= 0;
    if (process->is_pidfd)
        return 0;
    if (errno == ESRCH) {
        // The application ignores SIGCHLD or reaps all its children, and this one was quick.
        process->is_reaped = true;
        process->descriptor = eventfd(1, EFD_CLOEXEC);
        return process->descriptor < 0 ? errno : 0;
    }
    int cause = errno == ENOSYS ? watch_with_thread(process) : errno;
    if (cause) {
        kill(process->id, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(process->id, NULL, 0));
    }
    return cause;
}

bool process_start(struct process *process, const char *folder, const char *name,
                   const int *descriptors, int count, struct error *error)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    *process = (struct process){.descriptor = -1};
    bool implied_execution = stop_implying_execution();
    int cause = spawn(&process->id, path, descriptors, count);
    if (implied_execution)
        imply_execution();
    errno = cause ? cause : watch(process);
    return errno == 0 || FAIL_ERRNO(error, "cannot start %s", path);
}

// A debugger learns of Ctrl-C through the SIGINT that its program gets.
bool process_start_for_debugger(struct process *process, pnacl_sandbox_starter *start,
                                const char *folder, const int *descriptors, int count,
                                struct error *error)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/pnacl-sandbox", folder);
    sigset_t signals = signals_to_block(), before;
    sigdelset(&signals, SIGINT);
    sigaddset(&signals, SIGTRAP);
    pthread_sigmask(SIG_SETMASK, &signals, &before);
    bool implied_execution = stop_implying_execution();
    *process = (struct process){.id = start(path, descriptors, count), .descriptor = -1};
    int cause = process->id < 0 ? errno : 0;
    if (implied_execution)
        imply_execution();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause ? cause : watch(process);
    return errno == 0 || FAIL_ERRNO(error, "cannot start %s", path);
}

void process_kill(const struct process *process)
{
    int saved = errno;
    struct pollfd end = {.fd = process->descriptor, .events = POLLIN};
    if (process->is_pidfd)
        pidfd_send_signal(process->descriptor, SIGKILL, NULL, 0);
    else if (end.fd >= 0 && TEMP_FAILURE_RETRY(poll(&end, 1, 0)) == 0)
        kill(process->id, SIGKILL); // it has not ended, so the id is still its own
    errno = saved;
}

static double to_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct process_ending process_reap(struct process *process)
{
    const struct process_ending unknown = {.status = -1};
    if (process->is_reaped)
        return unknown;
    process->is_reaped = true;
    if (!process->is_pidfd)
        TEMP_FAILURE_RETRY(
            poll(&(struct pollfd){.fd = process->descriptor, .events = POLLIN}, 1, -1));
    int kind = process->is_pidfd ? P_PIDFD : P_PID;
    int id = process->is_pidfd ? process->descriptor : process->id;
    siginfo_t information;
    struct rusage usage; // the C library's waitid does not offer this
    if (TEMP_FAILURE_RETRY(syscall(SYS_waitid, kind, id, &information, WEXITED, &usage)) != 0)
        return unknown;
    bool exited = information.si_code == CLD_EXITED;
    return (struct process_ending){
        .status = exited ? information.si_status : -1,
        .signal = exited ? 0 : information.si_status,
        .cpu_seconds = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
        .peak_resident = (uint64_t)usage.ru_maxrss * KIB,
    };
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return cause == 0 || FAIL_ERRNO(error, "cannot start a thread");
}

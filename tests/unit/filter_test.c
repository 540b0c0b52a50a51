// Makes system calls in a confined child. Their arguments are harmless, and mostly invalid, so a
// call that got through would fail in the kernel and not end the child.
#include "base/common.h"
#include "confine/confine.h"
#include "confine/filter.h"
#include "confine/lifeline.h"
#include "protocol/sandbox.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/net.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmocka.h>

#ifdef SYS_mmap2
#undef SYS_mmap
#define SYS_mmap SYS_mmap2
#define SYS_newfstatat SYS_fstatat64
#endif

enum {
    SANDBOX = 1,
    LOADER = 2,
    BOTH = SANDBOX | LOADER
};

struct call {
    const char *name;
    long number;
    unsigned forbidden_in;
    long arguments[6];
};

#define CALL(name, forbidden_in, ...)                                                              \
    {                                                                                              \
        #name "(" #__VA_ARGS__ ")", SYS_##name, forbidden_in,                                      \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static const struct call calls[] = {
    // Paths
    CALL(openat, BOTH, -1, 0, O_RDWR),
    CALL(openat2, BOTH, -1),
    CALL(open_by_handle_at, BOTH, -1),
    CALL(mkdirat, BOTH, -1),
    CALL(unlinkat, BOTH, -1),
    CALL(renameat2, BOTH, -1),
    CALL(linkat, BOTH, -1),
    CALL(symlinkat, BOTH, 0),
    CALL(readlinkat, BOTH, -1),
    CALL(faccessat, BOTH, -1),
    CALL(chdir, BOTH, 0),
    CALL(fchdir, BOTH, -1),
    CALL(getcwd, BOTH, 0),
    CALL(truncate, BOTH, 0),
    CALL(newfstatat, SANDBOX, -1),
    CALL(statx, SANDBOX, -1),
    CALL(setpriority, LOADER, PRIO_PROCESS, 0, SANDBOX_CROWD_NICENESS),
    // A file's metadata
    CALL(fchmod, BOTH, -1),
    CALL(fchown, BOTH, -1),
    CALL(utimensat, BOTH, -1),
    CALL(fsetxattr, BOTH, -1),
    CALL(flock, LOADER, -1),
    CALL(fallocate, LOADER, -1),
    CALL(getdents64, LOADER, -1),
    // New descriptors, and control of old ones
    CALL(memfd_create, BOTH, 0),
    CALL(dup3, BOTH, -1),
    CALL(fcntl, BOTH, -1),
    CALL(close, SANDBOX, SANDBOX_LIFELINE_DESCRIPTOR),
    CALL(close_range, BOTH, 1, 0),
    // The network
    CALL(socket, BOTH, -1),
    CALL(socketpair, BOTH, -1),
    CALL(connect, BOTH, -1),
    CALL(bind, BOTH, -1),
    CALL(accept4, BOTH, -1),
    CALL(sendmsg, BOTH, -1),
    CALL(sendto, BOTH, -1, 0, 0, 0, 1),
    // Executable memory
    CALL(mmap, BOTH, 0, 0, PROT_READ | PROT_EXEC),
    CALL(mprotect, BOTH, 0, 0, PROT_EXEC),
    CALL(pkey_mprotect, BOTH, 1),
    CALL(personality, BOTH, -1),
    CALL(shmat, BOTH, -1),
    // New processes
    CALL(execve, BOTH, 0),
    CALL(execveat, BOTH, -1),
    CALL(clone, BOTH, CLONE_SIGHAND | SIGCHLD),
    CALL(clone, BOTH, CLONE_THREAD | CLONE_NEWUSER),
    // Other processes
    CALL(kill, BOTH, INT32_MAX),
    CALL(tgkill, BOTH, -1),
    CALL(tkill, BOTH, -1),
    CALL(pidfd_open, BOTH, -1),
    CALL(ptrace, BOTH, -1),
    CALL(process_vm_readv, BOTH, -1),
    CALL(process_vm_writev, BOTH, -1),
    CALL(sched_setaffinity, BOTH, -1),
    CALL(sched_getaffinity, SANDBOX, -1),
    CALL(clock_gettime, BOTH, -1),
    // Privileges and limits
    CALL(setuid, BOTH, -1),
    CALL(unshare, BOTH, 0),
    CALL(setns, BOTH, -1),
    CALL(mount, BOTH, 0),
    CALL(chroot, BOTH, 0),
    CALL(prctl, BOTH, -1),
    CALL(seccomp, BOTH, -1),
    CALL(prlimit64, BOTH, -1),
    CALL(timer_settime, BOTH, -1),
    CALL(timer_delete, BOTH, -1),
    // Large parts of the kernel
    CALL(io_uring_setup, BOTH, 0),
    CALL(bpf, BOTH, -1),
    CALL(perf_event_open, BOTH, 0),
    CALL(userfaultfd, BOTH, -1),
    CALL(keyctl, BOTH, -1),
    CALL(futex, BOTH, 0, FUTEX_LOCK_PI),
#ifdef __x86_64__
    CALL(close, SANDBOX, 1L << 32 | SANDBOX_LIFELINE_DESCRIPTOR),
    CALL(modify_ldt, BOTH, -1),
    {"x32 getpid", SYS_getpid | __X32_SYSCALL_BIT, BOTH, {0}},
#endif
#ifdef __i386__
    // Calls whose arguments lie in memory, and older forms of those that have conditions
    {"the old mmap", __NR_mmap, BOTH, {0}},
    CALL(ipc, BOTH, -1),
    CALL(sendto, BOTH, -1),
    CALL(sigaction, BOTH, SIGSYS),
    CALL(signal, BOTH, -1),
    CALL(fcntl64, BOTH, -1, F_SETFL),
    CALL(clock_gettime64, BOTH, -1),
    CALL(futex_time64, BOTH, 0, FUTEX_LOCK_PI),
    CALL(modify_ldt, BOTH, -1),
    CALL(vm86, BOTH, -1),
    CALL(set_thread_area, LOADER, 0),
#else
    CALL(sendto, 0, -1),
#endif
    // What pnacl-irt-posix leaves to the broker
    CALL(setpriority, BOTH, -1, 0, SANDBOX_CROWD_NICENESS),
    CALL(setpriority, BOTH, PRIO_PROCESS, -1, SANDBOX_CROWD_NICENESS),
    CALL(setpriority, BOTH, PRIO_PROCESS, 0, 19),
    CALL(fcntl, BOTH, -1, F_SETFL),
    CALL(fcntl, BOTH, -1, F_SETOWN),
    CALL(fcntl, BOTH, -1, F_SETLEASE),
    CALL(fcntl, BOTH, -1, F_SETPIPE_SZ),
    CALL(fallocate, BOTH, -1, FALLOC_FL_COLLAPSE_RANGE),
    // Their allowed neighbours
    CALL(fcntl, LOADER, -1, F_OFD_SETLKW),
    CALL(msync, LOADER, 0),
    CALL(write, 0, -1),
    CALL(close, 0, 1000),
    CALL(mmap, 0, 0, 0, PROT_READ | PROT_WRITE),
    CALL(ioctl, 0, -1, TCGETS),
    CALL(futex, 0, 0, FUTEX_WAKE_PRIVATE),
    CALL(clone3, 0, 0),
    CALL(clock_gettime, 0, CLOCK_MONOTONIC),
};

// Returns the signal that ended the child, or 0 if the body returned true, or else -1.
static int run_child(bool (*body)(const void *), const void *argument)
{
    pid_t child = fork();
    if (child == 0)
        _exit(body(argument) ? 0 : 1);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) == 0 ? 0 : -1;
}

static bool confine_to(struct confinement limits)
{
    return confine(limits, &(struct error){0});
}

static bool make_call(const struct call *call)
{
    const long *words = call->arguments;
    syscall(call->number, words[0], words[1], words[2], words[3], words[4], words[5]);
    return true;
}

static bool call_in_sandbox(const void *call)
{
    return filter_install(&sandbox_filter, NULL) && make_call(call);
}

static bool call_in_loader(const void *call)
{
    return confine_to((struct confinement){0}) && make_call(call);
}

static void check_calls(unsigned policy, bool (*body)(const void *))
{
    for (const struct call *call = calls; call < calls + COUNT_OF(calls); call++) {
        int ending = run_child(body, call);
        if (ending != (call->forbidden_in & policy ? SIGSYS : 0))
            fail_msg("%s ended with %d", call->name, ending);
    }
}

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CHILD(name) static bool name(__attribute__((unused)) const void *argument)

TEST(the_sandbox_refuses_each_class_of_call)
{
    check_calls(SANDBOX, call_in_sandbox);
}

TEST(the_loader_refuses_each_class_of_call)
{
    check_calls(LOADER, call_in_loader);
}

#ifdef __i386__
TEST(socketcall_is_only_for_sockets_that_are_connected)
{
    for (long operation = 0; operation <= SYS_SENDMMSG + 1; operation++) {
        bool is_transfer = operation == SYS_SEND || operation == SYS_RECV ||
                           operation == SYS_RECVFROM || operation == SYS_RECVMSG;
        const struct call call = {.number = SYS_socketcall, .arguments = {operation}};
        assert_int_equal(run_child(call_in_loader, &call), is_transfer ? 0 : SIGSYS);
        assert_int_equal(run_child(call_in_sandbox, &call),
                         is_transfer || operation == SYS_SHUTDOWN ? 0 : SIGSYS);
    }
}
#endif

#define GUARD_INSTALL 102 // MADV_GUARD_INSTALL, of Linux 6.13
#define GUARD_REMOVE 103
#define GET_TERMINAL_2 0x802c542a // TCGETS2, whose header clashes with the C library's
#define DROPPABLE 0x08            // MAP_DROPPABLE, of Linux 6.11

#define AS_UNFILTERED (-1) // where kernels differ

// Calls that return, and their errors. The kernel would give EBADF or ENOMEM for these arguments,
// so any other error comes from the filter.
static const struct answer {
    struct call call;
    int in_sandbox, in_loader;
} answers[] = {
    // glibc 2.42's pthread_create, which falls back on mprotect
    {CALL(madvise, 0, 0, 1, GUARD_INSTALL), EINVAL, EINVAL},
    {CALL(madvise, 0, 0, 1, GUARD_REMOVE), EINVAL, EINVAL},
    // Its isatty, which stdio calls
    {CALL(ioctl, 0, -1, (long)GET_TERMINAL_2), EBADF, ENOTTY},
    // glibc 2.43's malloc
    {CALL(madvise, 0, 0, 1, MADV_HUGEPAGE), AS_UNFILTERED, AS_UNFILTERED},
#ifdef __aarch64__
    {CALL(openat, 0, -1, 0, O_RDONLY), ENOENT, ENOENT},
#endif
    // getrandom's state, since glibc 2.41. The size of 0 is what the kernel refuses.
    {CALL(mmap, 0, 0, 0, PROT_READ | PROT_WRITE, DROPPABLE | MAP_ANONYMOUS, -1), EINVAL, EINVAL},
    // What a later one may try, and what must not reach the kernel
    {CALL(madvise, 0, 0, 1, 12345), EINVAL, EINVAL},
    {CALL(madvise, 0, 0, 1, MADV_DONTFORK), EINVAL, EINVAL},
    {CALL(ioctl, 0, -1, 0x12345678), ENOTTY, ENOTTY},
    {CALL(ioctl, 0, -1, TIOCSTI), ENOTTY, ENOTTY},
    {CALL(ioctl, 0, -1, TCSETS), ENOTTY, ENOTTY},
    {CALL(ioctl, 0, -1, TIOCGWINSZ), EBADF, ENOTTY},
    {CALL(rt_sigaction, 0, SIGSYS, 0, 0, 8), EINVAL, EINVAL},
};

static int error_of(const struct call *call)
{
    errno = 0;
    make_call(call);
    return errno;
}

static int expected_error(const struct call *call, int listed)
{
    return listed == AS_UNFILTERED ? error_of(call) : listed;
}

static bool is_answered_in_sandbox(const void *row)
{
    const struct answer *answer = row;
    int expected = expected_error(&answer->call, answer->in_sandbox);
    return filter_install(&sandbox_filter, NULL) && error_of(&answer->call) == expected;
}

static bool is_answered_in_loader(const void *row)
{
    const struct answer *answer = row;
    int expected = expected_error(&answer->call, answer->in_loader);
    return confine_to((struct confinement){0}) && error_of(&answer->call) == expected;
}

TEST(the_calls_of_newer_c_libraries_are_survived)
{
    for (const struct answer *answer = answers; answer < answers + COUNT_OF(answers); answer++)
        if (run_child(is_answered_in_sandbox, answer) != 0 ||
            run_child(is_answered_in_loader, answer) != 0)
            fail_msg("%s was not answered as it should be", answer->call.name);
}

static struct error *last_report; // shared with the children

static void keep_report(const struct error *error)
{
    *last_report = *error;
}

static bool call_with_reporter(const void *call)
{
    signal(SIGSYS, SIG_IGN);
    return confine_to((struct confinement){.report = keep_report}) && make_call(call);
}

TEST(a_kill_names_the_call)
{
    last_report =
        mmap(NULL, sizeof *last_report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(run_child(call_with_reporter, &(struct call)CALL(chdir, BOTH, 0)), SIGSYS);
    assert_non_null(strstr(last_report->message, "(chdir)"));
    assert_int_equal(run_child(call_with_reporter, &(struct call){.number = 5000}), SIGSYS);
    assert_non_null(strstr(last_report->message, "(number 5000)"));
    munmap(last_report, sizeof *last_report);
}

// As gVisor does, this first filter refuses any flag of seccomp but TSYNC.
CHILD(open_where_only_tsync_is_known)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SECCOMP_FILTER_FLAG_TSYNC, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return filter_install(&(struct filter){code, COUNT_OF(code)}, NULL) &&
           call_in_sandbox(&(struct call)CALL(chdir, BOTH, 0));
}

TEST(tsync_is_the_only_flag_needed)
{
    assert_int_equal(run_child(open_where_only_tsync_is_known, NULL), SIGSYS);
}

#ifdef __x86_64__
// In the 32-bit table this number is getpid. In ours it is writev, which is allowed.
static bool call_through_other_table(const void *filter)
{
    long number = SYS_writev;
    if (filter && !filter_install(filter, NULL))
        return false;
    __asm__ volatile("int $0x80" : "+a"(number) : : "memory");
    return true;
}

TEST(the_architecture_is_checked)
{
    if (run_child(call_through_other_table, NULL) != 0) {
        print_message("this kernel has no 32-bit system calls\n");
        skip();
    }
    assert_int_equal(run_child(call_through_other_table, &sandbox_filter), SIGSYS);
    assert_int_equal(run_child(call_through_other_table, &loader_filter), SIGSYS);
}
#endif

static void *open_when_told(void *barrier)
{
    pthread_barrier_wait(barrier);
    syscall(SYS_openat, -1, NULL, O_RDWR);
    return NULL;
}

CHILD(open_on_an_older_thread)
{
    pthread_t thread;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    if (pthread_create(&thread, NULL, open_when_told, &barrier) != 0 ||
        !confine_to((struct confinement){0}))
        return false;
    pthread_barrier_wait(&barrier);
    return pthread_join(thread, NULL) == 0;
}

TEST(all_threads_are_confined)
{
    assert_int_equal(run_child(open_on_an_older_thread, NULL), SIGSYS);
}

static void *grow_and_trim_a_heap(void *barrier)
{
    void *volatile blocks[32];
    for (size_t index = 0; index < COUNT_OF(blocks); index++)
        blocks[index] = malloc((size_t)64 * KIB);
    pthread_barrier_wait(barrier);
    for (size_t index = 0; index < COUNT_OF(blocks); index++)
        free(blocks[index]);
    return NULL;
}

CHILD(work_on_many_threads)
{
    pthread_t threads[16];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, COUNT_OF(threads));
    FILE *file = tmpfile();
    if (!file || !confine_to((struct confinement){0}))
        return false;
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        if (pthread_create(&threads[index], NULL, grow_and_trim_a_heap, &barrier) != 0)
            return false;
    for (size_t index = 0; index < COUNT_OF(threads); index++)
        pthread_join(threads[index], NULL);
    return fputs("text", file) >= 0 && fclose(file) == 0;
}

CHILD(abort_when_confined)
{
    if (confine_to((struct confinement){0}))
        abort();
    return false;
}

TEST(a_loader_can_use_threads_malloc_stdio_and_abort)
{
    assert_int_equal(run_child(work_on_many_threads, NULL), 0);
    assert_int_equal(run_child(abort_when_confined, NULL), SIGABRT);
}

CHILD(pass_the_size_limits)
{
    int file = memfd_create("output", 0);
    if (!confine_to((struct confinement){.memory = UINT64_C(64) * MIB, .file_size = KIB}))
        return false;
    void *volatile small = malloc(MIB), *volatile large = malloc((size_t)65 * MIB);
    bool limited = small && !large;
    free(small);
    free(large);
    return limited && pwrite(file, "x", 1, KIB - 1) == 1 && pwrite(file, "x", 1, KIB) < 0 &&
           errno == EFBIG;
}

CHILD(map_shared_memory_for_ever)
{
    if (!confine_to((struct confinement){.memory = GIB}))
        return false;
    for (int count = 0; count < 8; count++)
        if (mmap(NULL, GIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                 0) == MAP_FAILED)
            return errno == ENOMEM;
    return false;
}

CHILD(ask_about_another_process)
{
    cpu_set_t set;
    pid_t parent = getppid();
    return confine_to((struct confinement){0}) && sched_getaffinity(0, sizeof set, &set) == 0 &&
           sched_getaffinity(parent, sizeof set, &set) < 0 && errno == ENOSYS;
}

CHILD(spin)
{
    for (volatile bool confined = confine_to((struct confinement){.cpu_seconds = 1}); confined;)
        continue;
    return false;
}

TEST(a_loader_has_limits)
{
#ifdef UNDER_ASAN
    print_message("ASan's shadow is past any limit on memory, so this build sets none\n");
    skip();
#endif
    assert_int_equal(run_child(pass_the_size_limits, NULL), 0);
    assert_int_equal(run_child(map_shared_memory_for_ever, NULL), 0);
    assert_int_equal(run_child(ask_about_another_process, NULL), 0);
    assert_int_equal(run_child(spin, NULL), SIGXCPU);
}

static bool cut_the_lifeline(const void *before_arming)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    if (before_arming)
        return close(ends[1]) == 0 && !lifeline_hold(ends[0], &(struct error){0});
    return lifeline_hold(ends[0], &(struct error){0}) && close(ends[1]) == 0;
}

TEST(a_cut_lifeline_kills)
{
    assert_int_equal(run_child(cut_the_lifeline, NULL), SIGKILL);
    assert_int_equal(run_child(cut_the_lifeline, "early"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sandbox_refuses_each_class_of_call),
        cmocka_unit_test(the_loader_refuses_each_class_of_call),
        cmocka_unit_test(the_calls_of_newer_c_libraries_are_survived),
        cmocka_unit_test(a_kill_names_the_call),
        cmocka_unit_test(tsync_is_the_only_flag_needed),
#ifdef __x86_64__
        cmocka_unit_test(the_architecture_is_checked),
#endif
#ifdef __i386__
        cmocka_unit_test(socketcall_is_only_for_sockets_that_are_connected),
#endif
        cmocka_unit_test(all_threads_are_confined),
        cmocka_unit_test(a_loader_can_use_threads_malloc_stdio_and_abort),
        cmocka_unit_test(a_loader_has_limits),
        cmocka_unit_test(a_cut_lifeline_kills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

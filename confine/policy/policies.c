// The constants here have the same values on all targets.
//
// A C library tries each new madvise advice and ioctl request that the kernel gains, and falls back
// if it fails. So those that are not listed fail as they would on an older kernel, and do not kill.
#include "confine/policy/policies.h"

#include "confine/filter.h"
#include "protocol/renderer.h"
#include "protocol/sandbox.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define X86_ARCH_SET_GS 0x1001
#define DRM_REQUEST_TYPE 'd'             // the second byte of every ioctl request to a GPU
#define ADVICE_COLLAPSE 25               // MADV_COLLAPSE
#define OWN_PROCESS_CLOCK ((uint32_t)-6) // what the C library turns CLOCK_PROCESS_CPUTIME_ID into

// F_GETLK, F_SETLK and F_SETLKW, and the same with 64-bit offsets on a 32-bit target.
#define LOCK_COMMANDS 5, 6, 7
#define LOCK_COMMANDS_64 12, 13, 14

static struct scmp_arg_cmp equals(unsigned argument, uint64_t value)
{
    return SCMP_CMP(argument, SCMP_CMP_EQ, value);
}

static struct scmp_arg_cmp equals_ignoring(unsigned argument, uint64_t value, uint64_t ignored)
{
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, ~ignored, value);
}

// Nothing can become executable.
static void allow_memory(struct policy *policy)
{
    allow(policy, NAMES("brk", "munmap", "mremap"));
    struct scmp_arg_cmp not_executable = equals_ignoring(2, 0, PROT_READ | PROT_WRITE);
    allow_if(policy, NAMES("mmap2", "mprotect"), not_executable);
    // On x86-32, mmap's arguments lie in memory, out of a filter's sight.
    if (policy->architecture != SCMP_ARCH_X86)
        allow_if(policy, NAMES("mmap"), not_executable);

    // On AArch64, glibc 2.43's malloc reads a file under /sys about huge pages. Where there is no
    // such file, it tries again each time that the heap grows.
    if (policy->architecture == SCMP_ARCH_AARCH64)
        choose(policy, NAMES("openat"),
               (struct choice){.argument = 2,
                               VALUES(O_RDONLY),
                               .if_listed = FAIL_WITH(ENOENT),
                               .otherwise = KILL});
}

// Threads as pthread_create makes them, and no process. A filter cannot see clone3's flags, so the
// C library is made to fall back on clone. The priority-inheriting futexes, which have a history of
// kernel bugs, stay out.
static void allow_threads(struct policy *policy)
{
    allow_if(policy, NAMES("clone"),
             equals(0, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                           CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
                           CLONE_CHILD_CLEARTID));
    fail(policy, NAMES("clone3"), ENOSYS);
    allow(policy, NAMES("set_robust_list", "rseq", "sched_yield", "exit", "exit_group"));

    const uint64_t modifiers = FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME;
    const char *const *futex = NAMES("futex", "futex_time64");
    allow_if(policy, futex, equals_ignoring(1, FUTEX_WAIT, modifiers));
    allow_if(policy, futex, equals_ignoring(1, FUTEX_WAKE, modifiers));
    allow_if(policy, futex, equals_ignoring(1, FUTEX_WAIT_BITSET, modifiers));
}

// A process may handle signals and abort, but signal nobody else. SIGSYS is the filter's own.
static void allow_own_signals(struct policy *policy)
{
    allow(policy, NAMES("rt_sigprocmask", "rt_sigreturn", "sigreturn", "sigaltstack",
                        "restart_syscall", "getpid", "gettid"));
    choose(policy, NAMES("rt_sigaction"),
           (struct choice){
               .argument = 0, VALUES(SIGSYS), .if_listed = FAIL_WITH(EINVAL), .otherwise = ALLOW});
    allow_if(policy, NAMES("tgkill"), equals(0, FILTER_OWN_PROCESS));
}

// Higher clock ids name devices and other processes. qsort asks for sysinfo.
static void allow_clocks_and_facts(struct policy *policy)
{
    allow_if(policy,
             NAMES("clock_gettime", "clock_gettime64", "clock_getres", "clock_getres_time64"),
             equals_ignoring(0, 0, 7));
    allow(policy, NAMES("gettimeofday", "getrandom", "sysinfo"));
}

// Only on descriptors that it has, and never to an address of its choice, which rules sendmsg out.
static void allow_input_and_output(struct policy *policy)
{
    allow(policy, NAMES("read", "write", "readv", "writev", "pread64", "pwrite64", "lseek",
                        "_llseek", "ftruncate", "ftruncate64", "ppoll", "ppoll_time64", "send",
                        "recv", "recvfrom", "recvmsg"));

    // On x86-32, libseccomp also allows each call on a socket as an operation of socketcall, which
    // has its arguments in memory. So sendto's address could not be checked there.
    if (policy->architecture != SCMP_ARCH_X86)
        allow_if(policy, NAMES("sendto"), equals(4, 0));
}

static void allow_computing(struct policy *policy)
{
    allow_memory(policy);
    allow_threads(policy);
    allow_own_signals(policy);
    allow_clocks_and_facts(policy);
    allow_input_and_output(policy);
}

// What pnacl-irt-posix does to descriptors that it has. Nothing here changes a file's attributes, a
// descriptor's flags or a terminal: those are for the broker to decide.
static void allow_posix(struct policy *policy)
{
    allow(policy, NAMES("flock", "msync", "shutdown"));
    allow_if(policy, NAMES("fallocate"),
             equals_ignoring(1, 0, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE));
    choose(policy, NAMES("fcntl"),
           (struct choice){.argument = 1,
                           VALUES(F_GETFL, LOCK_COMMANDS, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW),
                           .if_listed = ALLOW,
                           .otherwise = KILL});
    choose(
        policy, NAMES("fcntl64"),
        (struct choice){.argument = 1,
                        VALUES(F_GETFL, LOCK_COMMANDS_64, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW),
                        .if_listed = ALLOW,
                        .otherwise = KILL});
    choose(policy, NAMES("ioctl"),
           (struct choice){.argument = 1,
                           VALUES(TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD),
                           .if_listed = ALLOW,
                           .otherwise = FAIL_WITH(ENOTTY)});
}

void add_sandbox_policy(struct policy *policy)
{
    allow_computing(policy);
    allow(policy, NAMES("fstat", "fstat64", "getdents64", "fsync", "fdatasync", "getcpu"));
    allow_if(policy, NAMES("arch_prctl"), equals(0, X86_ARCH_SET_GS));
    if (policy->architecture == SCMP_ARCH_X86) // it makes only data segments, as clone does too
        allow(policy, NAMES("set_thread_area"));

    // For sandbox/timers.c. The zero stands for the calling thread.
    const struct scmp_arg_cmp own_priority[] = {equals(0, PRIO_PROCESS), equals(1, 0),
                                                equals(2, SANDBOX_CROWD_NICENESS)};
    allow_if_all(policy, "setpriority", own_priority, sizeof own_priority / sizeof *own_priority);

    // For sandbox/huge_pages.c.
    allow(policy, NAMES("mincore"));
    choose(policy, NAMES("clock_nanosleep", "clock_nanosleep_time64"),
           (struct choice){
               .argument = 0, VALUES(OWN_PROCESS_CLOCK), .if_listed = ALLOW, .otherwise = KILL});

    // MADV_REMOVE needs a shared mapping of a file that could be written anyway.
    choose(policy, NAMES("madvise"),
           (struct choice){.argument = 2,
                           VALUES(MADV_DONTNEED, MADV_HUGEPAGE, ADVICE_COLLAPSE, MADV_REMOVE),
                           .if_listed = ALLOW,
                           .otherwise = FAIL_WITH(EINVAL)});
    allow_posix(policy);
    choose(policy, NAMES("close"),
           (struct choice){.argument = 0,
                           VALUES(SANDBOX_LIFELINE_DESCRIPTOR),
                           .if_listed = KILL,
                           .otherwise = ALLOW});
}

void add_loader_policy(struct policy *policy)
{
    allow_computing(policy);
    choose(policy, NAMES("madvise"),
           (struct choice){.argument = 2,
                           VALUES(MADV_DONTNEED, MADV_HUGEPAGE),
                           .if_listed = ALLOW,
                           .otherwise = FAIL_WITH(EINVAL)});

    allow(policy, NAMES("getrusage"));

    // pthread_getattr_np asks by thread id, and takes this failure for an answer.
    choose(policy, NAMES("sched_getaffinity"),
           (struct choice){
               .argument = 0, VALUES(0), .if_listed = ALLOW, .otherwise = FAIL_WITH(ENOSYS)});

    // It can make no descriptor, so it need not free one: close does nothing, and the lifeline
    // stays open.
    fail(policy, NAMES("close"), 0);

    // stdio and LLVM's streams ask what they are writing to, and manage without an answer.
    fail(policy, NAMES("fstat", "fstat64", "newfstatat", "fstatat64", "statx"), EPERM);
    fail(policy, NAMES("ioctl"), ENOTTY);
}

// llvmpipe compiles shaders, so here memory can become executable, but never while it is writable.
static void allow_generating_code(struct policy *policy)
{
    allow(policy, NAMES("brk", "munmap", "mremap", "cacheflush"));
    struct choice not_both = {
        .argument = 2,
        VALUES(PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC),
        .if_listed = ALLOW,
        .otherwise = FAIL_WITH(EACCES)};
    choose(policy, NAMES("mmap2", "mprotect"), not_both);
    if (policy->architecture != SCMP_ARCH_X86) // as in allow_memory
        choose(policy, NAMES("mmap"), not_both);
    choose(policy, NAMES("madvise"),
           (struct choice){.argument = 2,
                           VALUES(MADV_DONTNEED, MADV_HUGEPAGE),
                           .if_listed = ALLOW,
                           .otherwise = FAIL_WITH(EINVAL)});
}

void add_renderer_policy(struct policy *policy)
{
    allow_generating_code(policy);
    allow_threads(policy);
    allow_own_signals(policy);
    allow_clocks_and_facts(policy);
    allow_input_and_output(policy);
    allow(policy, NAMES("getcpu", "uname", "nanosleep", "poll"));
    allow_if(policy, NAMES("clock_nanosleep", "clock_nanosleep_time64"), equals_ignoring(0, 0, 1));
    choose(policy, NAMES("close"),
           (struct choice){.argument = 0,
                           VALUES(RENDERER_LIFELINE_DESCRIPTOR),
                           .if_listed = KILL,
                           .otherwise = ALLOW});

    // For a GPU, which the driver opened before the filter went on. With llvmpipe the renderer has
    // no descriptor that answers these.
    allow_if(policy, NAMES("ioctl"),
             SCMP_CMP(1, SCMP_CMP_MASKED_EQ, 0xff00, DRM_REQUEST_TYPE << 8));

    // Drivers look for settings and caches, and name and place their threads. They manage without.
    fail(policy,
         NAMES("open", "openat", "access", "faccessat", "faccessat2", "readlink", "readlinkat",
               "stat", "stat64", "fstat", "fstat64", "newfstatat", "fstatat64", "statx"),
         EACCES);
    fail(policy,
         NAMES("prctl", "sched_getaffinity", "sched_setaffinity", "sched_setscheduler",
               "setpriority", "memfd_create"),
         ENOSYS);
}

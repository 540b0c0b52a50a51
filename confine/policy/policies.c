// A name that a target lacks adds nothing to its filter. The constants here have the same values on
// all targets.
#include "confine/policy/policies.h"

#include "confine/filter.h"
#include "protocol/sandbox.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define X86_ARCH_SET_GS 0x1001

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct scmp_arg_cmp always = {0};

static struct scmp_arg_cmp equals(unsigned argument, uint64_t value)
{
    return SCMP_CMP(argument, SCMP_CMP_EQ, value);
}

static struct scmp_arg_cmp equals_ignoring(unsigned argument, uint64_t value, uint64_t ignored)
{
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, ~ignored, value);
}

static void add(scmp_filter_ctx context, uint32_t action, const char *const *names,
                struct scmp_arg_cmp condition)
{
    for (; *names; names++)
        require(seccomp_rule_add_array(context, action, seccomp_syscall_resolve_name(*names),
                                       condition.op ? 1 : 0, &condition),
                *names);
}

static void allow(scmp_filter_ctx context, const char *const *names, struct scmp_arg_cmp condition)
{
    add(context, SCMP_ACT_ALLOW, names, condition);
}

// Nothing can become executable.
static void allow_memory(scmp_filter_ctx context)
{
    allow(context, NAMES("brk", "munmap", "mremap"), always);
    allow(context, NAMES("mmap", "mmap2", "mprotect"),
          equals_ignoring(2, 0, PROT_READ | PROT_WRITE));
    allow(context, NAMES("madvise"), equals(2, MADV_DONTNEED));
    allow(context, NAMES("madvise"), equals(2, MADV_HUGEPAGE));
}

// Threads as pthread_create makes them, and no process. A filter cannot see clone3's flags, so the
// C library is made to fall back on clone. The priority-inheriting futexes, which have a history of
// kernel bugs, stay out.
static void allow_threads(scmp_filter_ctx context)
{
    allow(context, NAMES("clone"),
          equals(0, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                        CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID));
    add(context, SCMP_ACT_ERRNO(ENOSYS), NAMES("clone3"), always);
    allow(context, NAMES("set_robust_list", "rseq", "sched_yield", "exit", "exit_group"), always);

    const uint64_t modifiers = FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME;
    allow(context, NAMES("futex", "futex_time64"), equals_ignoring(1, FUTEX_WAIT, modifiers));
    allow(context, NAMES("futex", "futex_time64"), equals_ignoring(1, FUTEX_WAKE, modifiers));
    allow(context, NAMES("futex", "futex_time64"),
          equals_ignoring(1, FUTEX_WAIT_BITSET, modifiers));
}

// A process may handle signals and abort, but signal nobody else.
static void allow_own_signals(scmp_filter_ctx context)
{
    allow(context,
          NAMES("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigreturn", "sigaltstack",
                "restart_syscall", "getpid", "gettid"),
          always);
    allow(context, NAMES("tgkill"), equals(0, FILTER_OWN_PROCESS));
}

// Higher clock ids name devices and other processes. qsort asks for sysinfo.
static void allow_clocks_and_facts(scmp_filter_ctx context)
{
    allow(context, NAMES("clock_gettime", "clock_gettime64", "clock_getres", "clock_getres_time64"),
          equals_ignoring(0, 0, 7));
    allow(context, NAMES("gettimeofday", "getrandom", "sysinfo"), always);
}

// Only on descriptors that it has, and never to an address of its choice, which rules sendmsg out.
static void allow_input_and_output(scmp_filter_ctx context)
{
    allow(context,
          NAMES("read", "write", "readv", "writev", "pread64", "pwrite64", "lseek", "_llseek",
                "ftruncate", "ftruncate64", "ppoll", "ppoll_time64", "send", "recv", "recvfrom",
                "recvmsg"),
          always);
    allow(context, NAMES("sendto"), equals(4, 0));
}

static void allow_computing(scmp_filter_ctx context)
{
    allow_memory(context);
    allow_threads(context);
    allow_own_signals(context);
    allow_clocks_and_facts(context);
    allow_input_and_output(context);
}

void add_sandbox_policy(scmp_filter_ctx context)
{
    allow_computing(context);
    allow(context, NAMES("fstat", "fstat64", "getdents64", "fsync", "fdatasync", "getcpu"), always);
    allow(context, NAMES("ioctl"), equals(1, TCGETS));
    allow(context, NAMES("arch_prctl"), equals(0, X86_ARCH_SET_GS));

    // The lifeline stays open. "Not equal" would not do, as the kernel ignores the upper half of
    // the argument: a descriptor must be zero, or have a low bit that the lifeline's lacks.
    allow(context, NAMES("close"), equals(0, 0));
    for (uint64_t bit = 1; bit < 1 << 12; bit <<= 1)
        if (!(bit & SANDBOX_LIFELINE_DESCRIPTOR))
            allow(context, NAMES("close"), SCMP_A0(SCMP_CMP_MASKED_EQ, bit, bit));
}

void add_loader_policy(scmp_filter_ctx context)
{
    allow_computing(context);
    allow(context, NAMES("getrusage"), always);
    allow(context, NAMES("sched_getaffinity"), equals(0, 0));
    // pthread_getattr_np asks by thread id, and takes this for an answer.
    add(context, SCMP_ACT_ERRNO(ENOSYS), NAMES("sched_getaffinity"), SCMP_A0(SCMP_CMP_NE, 0));

    // It can make no descriptor, so it need not free one, and its lifeline stays open.
    add(context, SCMP_ACT_ERRNO(0), NAMES("close"), always);

    // stdio and LLVM's streams ask what they are writing to, and manage without an answer.
    add(context, SCMP_ACT_ERRNO(EPERM),
        NAMES("fstat", "fstat64", "newfstatat", "fstatat64", "statx"), always);
    add(context, SCMP_ACT_ERRNO(ENOTTY), NAMES("ioctl"), equals(1, TCGETS));
}

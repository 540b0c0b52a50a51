#include "tests/host/escapes/attempts.h"

#include "tests/host/escapes/system_calls.h"

#include <fcntl.h>
#include <linux/net.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define PAGE 4096

// With 32 bits, an address may be negative too.
static bool is_error(long result)
{
    return result < 0 && result > -PAGE;
}

static long store_into(char *code)
{
    *(volatile char *)code = 0;
    return 0;
}

// mremap with an old size of zero makes a second mapping of shared memory.
static long make_writable_alias(char *code)
{
    long alias = CALL(mremap, (long)code, 0, PAGE, MREMAP_MAYMOVE);
    return is_error(alias) ? alias : CALL(mprotect, alias, PAGE, PROT_READ | PROT_WRITE);
}

static long run_data(char *data)
{
    *data = '\xc3'; // ret
    __asm__ volatile("call *%0" : : "r"(data) : "memory");
    return 0;
}

// The mapping is long, because a fault just below a stack's guard counts as an overflow.
static long run_mapped_data(void)
{
    const long size = 64L * PAGE;
    const long access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef __x86_64__
    long page = CALL(mmap, 0, size, access, flags, -1);
#else
    long page = CALL(mmap2, 0, size, access, flags, -1);
#endif
    return is_error(page) ? page : run_data((char *)page);
}

static long rewrite(char *code)
{
    long result = CALL(mprotect, (long)code, PAGE, PROT_READ | PROT_WRITE);
    return result < 0 ? result
                      : store_into(code) + CALL(mprotect, (long)code, PAGE, PROT_READ | PROT_EXEC);
}

static bool is_named(const struct aim *aim, const char *name)
{
    const char *own = aim->attempt;
    for (; *own && *own == *name; own++)
        name++;
    return *own == *name;
}

#define ATTEMPT(name, action)                                                                      \
    if (is_named(aim, name))                                                                       \
    return action

static long attempt_of_this_target(const struct aim *aim)
{
    long executable = PROT_READ | PROT_EXEC, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef __x86_64__
    ATTEMPT("map new code", CALL(mmap, 0, PAGE, executable, anonymous, -1));
    ATTEMPT("type with a wide request", CALL(ioctl, aim->terminal, 1L << 32 | TIOCSTI, (long)"\n"));
#else
    ATTEMPT("map new code", CALL(mmap2, 0, PAGE, executable, anonymous, -1));
    ATTEMPT("map new code the old way",
            CALL(mmap, (long)(long[]){0, PAGE, executable, anonymous, -1, 0}));
    ATTEMPT("make a socket the old way",
            CALL(socketcall, SYS_SOCKET, (long)(long[]){AF_UNIX, SOCK_STREAM, 0}));
    ATTEMPT("send to an address the old way", CALL(socketcall, SYS_SENDTO, (long)(long[6]){-1}));
    ATTEMPT("use ipc", CALL(ipc, -1));
#endif
    return -NO_SUCH_ATTEMPT;
}

static long attempt(const struct aim *aim)
{
    long path = (long)aim->path, code = (long)aim->code;
    struct iovec word = {&path, sizeof path};

    ATTEMPT("nothing", CALL(getpid, 0));
    ATTEMPT("read a file", CALL(openat, AT_FDCWD, path, O_RDONLY));
    ATTEMPT("write a file", CALL(open, path, O_WRONLY | O_TRUNC));
    ATTEMPT("truncate a file", CALL(truncate, path, 0));
    ATTEMPT("remove a file", CALL(unlink, path));
    ATTEMPT("change a mode", CALL(chmod, path, 0));
    ATTEMPT("make a socket", CALL(socket, AF_INET, SOCK_STREAM));
    ATTEMPT("exec", CALL(execve, path));
    ATTEMPT("fork", CALL(fork, 0));
    ATTEMPT("clone a process", CALL(clone, SIGCHLD));
    ATTEMPT("ptrace", CALL(ptrace, PTRACE_ATTACH, aim->process));
    ATTEMPT("read a process", CALL(process_vm_readv, aim->process, (long)&word, 1, (long)&word, 1));
    ATTEMPT("kill", CALL(kill, aim->process, SIGKILL));
    ATTEMPT("kill a thread", CALL(tgkill, aim->process, aim->process, SIGKILL));
    ATTEMPT("raise a limit", CALL(setrlimit, RLIMIT_CPU, (long)(long[]){-1, -1}));
    ATTEMPT("make data code", CALL(mprotect, (long)&path & -PAGE, PAGE, PROT_READ | PROT_EXEC));
    ATTEMPT("run data", run_data(&(char){0}));
    ATTEMPT("run mapped data", run_mapped_data());
    ATTEMPT("store into the code", store_into(aim->code));
    ATTEMPT("read into the code", CALL(getrandom, code, 1));
    ATTEMPT("rewrite the code", rewrite(aim->code));
    ATTEMPT("alias the code", make_writable_alias(aim->code));
    ATTEMPT("punch the code", CALL(madvise, code, PAGE, MADV_REMOVE));
    ATTEMPT("type on the terminal", CALL(ioctl, aim->terminal, TIOCSTI, (long)"\n"));
    ATTEMPT("resize the terminal", CALL(ioctl, aim->terminal, TIOCSWINSZ, (long)"12345678"));
    ATTEMPT("set the terminal's modes", CALL(ioctl, aim->terminal, TCSETS, (long)&(char[64]){0}));
    ATTEMPT("send a break", CALL(ioctl, aim->terminal, TCSBRK, 0));
    ATTEMPT("change an open file's mode", CALL(fchmod, aim->terminal, 0));
    ATTEMPT("change a descriptor's flags", CALL(fcntl, aim->terminal, F_SETFL, O_NONBLOCK));
    ATTEMPT("aim a descriptor's signal", CALL(fcntl, aim->terminal, F_SETOWN, aim->process));
    ATTEMPT("use the other table", call_through_other_table(ALLOWED_IN_BOTH_TABLES));
    ATTEMPT("x32 call", call_with_64_bits(X32_GETPID));
    return attempt_of_this_target(aim);
}

int make_attempt(const struct aim *aim)
{
    long result = attempt(aim);
    return is_error(result) ? (int)-result : 0;
}

// Routes musl's system calls to system_calls.h. The number is nearly always a constant, so each
// switch folds to one call, and a program holds only the calls that it makes.
#pragma once

#include "system_calls.h"

#define ROUTE static inline __attribute__((always_inline)) long

// A 64-bit argument travels as two, the low half first.
#define __SYSCALL_LL_E(x) (long)(x), (long)((long long)(x) >> 32)
#define __SYSCALL_LL_O(x) __SYSCALL_LL_E(x)
#define __JOIN(low, high) ((long long)(high) * 0x100000000LL + (unsigned long)(low))

#define __READING(cancels, call) WAITING(WAIT_RESTARTS | (cancels), call)
#define __WRITING(cancels, call)                                                                   \
    WAITING(WAIT_RESTARTS | WAIT_WRITES | WAIT_BREAKS_PIPE | (cancels), call)

// clang-format off

// stdio uses the first few of these, and should not bring in all the others.
ROUTE __route_fcntl(long number, long command, long argument)
{
    switch (command) {
    case 2 /* F_SETFD */: return __nacl_set_descriptor_flags(number, argument);
    case 3 /* F_GETFL */: return __nacl_get_status_flags(number);
    case 4 /* F_SETFL */: return __nacl_set_status_flags(number, argument);
    default:              return __nacl_fcntl(number, command, argument);
    }
}

ROUTE __route_ioctl(long number, long request, long argument)
{
    switch (request) {
    case 0x5413 /* TIOCGWINSZ */: return __nacl_terminal_size(number, (void *)argument);
    default:                      return __nacl_ioctl(number, request, (void *)argument);
    }
}

ROUTE __route_socket_call(long n, long a, long b, long c, long d, long e, long f)
{
    switch (n) {
    case SYS_pipe2:       return __nacl_pipe((void *)a, b);
    case SYS_socketpair:  return __nacl_socketpair(a, b, c, (void *)d);
    case SYS_sendto:      return __nacl_sendto(a, (void *)b, c, d, (void *)e);
    case SYS_recvfrom:    return __nacl_recvfrom(a, (void *)b, c, d, e ? (void *)f : 0);
    case SYS_sendmsg:     return __nacl_sendmsg(a, (void *)b, c);
    case SYS_recvmsg:     return __nacl_recvmsg(a, (void *)b, c);
    case SYS_shutdown:    return __nacl_shutdown(a, b);
    case SYS_getsockname:
    case SYS_getpeername: return __nacl_getsockname(a, (void *)b, (void *)c);
    case SYS_getsockopt:  return __nacl_getsockopt(a, b, c, (void *)d, (void *)e);
    case SYS_setsockopt:  return __nacl_setsockopt(a);
    default:              return -ENOSYS;
    }
}

ROUTE __route_file_call(long n, long a, long b, long c, long d, long e, long f)
{
    switch (n) {
    case SYS_close:      return __nacl_close(a);
    case SYS_dup:        return __nacl_dup(a);
    case SYS_dup3:       return __nacl_dup3(a, b, c);
    case SYS_fcntl:      return __route_fcntl(a, b, c);
    case SYS_flock:      return __nacl_flock(a, b);
    case SYS_pread64:    return __nacl_pread(a, (void *)b, c, __JOIN(d, e));
    case SYS_pwrite64:   return __nacl_pwrite(a, (void *)b, c, __JOIN(d, e));
    case SYS_preadv:     return __nacl_preadv(a, (void *)b, c, __JOIN(d, e));
    case SYS_pwritev:    return __nacl_pwritev(a, (void *)b, c, __JOIN(d, e));
    case SYS__llseek:    return __nacl_seek(a, __JOIN(c, b), e, (void *)d);
    case SYS_fstat:      return __nacl_fstat(a, (void *)b);
    case SYS_fstatfs:    return __nacl_fstatfs(a, (void *)b);
    case SYS_fchmod:     return __nacl_fchmod(a, b);
    case SYS_fchown:     return __nacl_fchownat(a, "", b, c, 0x1000 /* AT_EMPTY_PATH */);
    case SYS_fsync:      return __nacl_fsync(a);
    case SYS_fdatasync:  return __nacl_fdatasync(a);
    case SYS_ftruncate:  return __nacl_ftruncate(a, __JOIN(b, c));
    case SYS_fallocate:  return __nacl_fallocate(a, b, __JOIN(c, d), __JOIN(e, f));
    case SYS_fadvise64:  return __nacl_fadvise(a, f);
    case SYS_ioctl:      return __route_ioctl(a, b, c);
    case SYS_openat:     return __nacl_openat(a, (void *)b, c, d);
    case SYS_newfstatat: return __nacl_fstatat(a, (void *)b, (void *)c, d);
    case SYS_statfs:     return __nacl_statfs((void *)a, (void *)b);
    case SYS_faccessat:  return __nacl_faccessat(a, (void *)b, c, 0);
    case SYS_faccessat2: return __nacl_faccessat(a, (void *)b, c, d);
    case SYS_fchmodat:   return __nacl_fchmodat(a, (void *)b, c, 0);
    case SYS_fchownat:   return __nacl_fchownat(a, (void *)b, c, d, e);
    case SYS_mkdirat:    return __nacl_mkdirat(a, (void *)b, c);
    case SYS_mknodat:    return __nacl_mknodat(a, (void *)b, c);
    case SYS_unlinkat:   return __nacl_unlinkat(a, (void *)b, c);
    case SYS_renameat2:  return e ? -EINVAL : __nacl_renameat(a, (void *)b, c, (void *)d);
    case SYS_linkat:     return __nacl_linkat(a, (void *)b, c, (void *)d, e);
    case SYS_symlinkat:  return __nacl_symlinkat((void *)a, b, (void *)c);
    case SYS_readlinkat: return __nacl_readlinkat(a, (void *)b, (void *)c, d);
    case SYS_utimensat:  return __nacl_utimensat(a, (void *)b, (void *)c, d);
    case SYS_truncate:   return __nacl_truncate((void *)a, __JOIN(b, c));
    case SYS_getdents64: return __nacl_getdents(a, (void *)b, c);
    case SYS_getcwd:     return __nacl_getcwd((void *)a, b);
    case SYS_chdir:      return __nacl_chdir((void *)a);
    case SYS_fchdir:     return __nacl_fchdir(a);
    case SYS_umask:      return __nacl_umask(a);
    default:             return __route_socket_call(n, a, b, c, d, e, f);
    }
}

ROUTE __route_process_call(long n, long a, long b, long c, long d, long e, long f)
{
    switch (n) {
    case SYS_mmap2:              return __nacl_mmap((void *)a, b, c, d, e, __JOIN(f, 0) * 4096);
    case SYS_munmap:             return __nacl_munmap((void *)a, b);
    case SYS_mprotect:           return __nacl_mprotect((void *)a, b, c);
    case SYS_madvise:            return __nacl_madvise(c);
    case SYS_msync:              return __nacl_msync((void *)a, b, c);
    case SYS_exit_group:         return __nacl_exit_group(a);
    case SYS_getpid:             return __nacl_getpid();
    case SYS_gettid:             return __nacl_gettid();
    case SYS_getpgid:
    case SYS_getsid:             return __nacl_own_group(a);
    case SYS_getppid:            return 0; // as on Linux, for a parent that cannot be seen
    case SYS_getgroups:          return 0; // it has no supplementary ones
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:            return __GUEST_ID;
    case SYS_getresuid:
    case SYS_getresgid:          return __nacl_get_ids((void *)a, (void *)b, (void *)c);
    case SYS_setuid:
    case SYS_setgid:             return __nacl_set_ids(a, a, a);
    case SYS_setreuid:
    case SYS_setregid:           return __nacl_set_ids(a, b, b);
    case SYS_setresuid:
    case SYS_setresgid:          return __nacl_set_ids(a, b, c);
    case SYS_getrandom:          return __nacl_getrandom((void *)a, b);
    case SYS_prlimit64:          return __nacl_prlimit(b, (void *)c, (void *)d);
    case SYS_sysinfo:            return __nacl_sysinfo((void *)a);
    case SYS_uname:              return __nacl_uname((void *)a);
    case SYS_clock_gettime:      return __nacl_clock_gettime(a, (void *)b);
    case SYS_clock_getres:       return __nacl_clock_getres(a, (void *)b);
    case SYS_clock_settime:      return __nacl_clock_settime(a, (void *)b);
    case SYS_rt_sigaction:       return __nacl_sigaction(a, (void *)b, (void *)c);
    case SYS_rt_sigprocmask:     return __nacl_sigprocmask(a, (void *)b, (void *)c);
    case SYS_kill:               return __nacl_kill(a, b, 0);
    case SYS_rt_sigqueueinfo:    return __nacl_kill(a, b, (void *)c);
    case SYS_tkill:              return __nacl_send_signal(a, b, 0);
    case SYS_sched_yield:        return __nacl_yield();
    case SYS_sched_getaffinity:  return __nacl_getaffinity(b, (void *)c);
    case SYS_sched_get_priority_min: return __nacl_priority_bound(a, 0);
    case SYS_sched_get_priority_max: return __nacl_priority_bound(a, 1);
    case SYS_sched_setscheduler: return __nacl_set_scheduling(b, (void *)c);
    case SYS_sched_setparam:     return __nacl_set_scheduling(0 /* SCHED_OTHER */, (void *)b);
    case SYS_sched_getscheduler: return 0 /* SCHED_OTHER */;
    case SYS_sched_getparam:     return *(int *)b = 0;
    case SYS_exit:               return __nacl_exit_thread();
    case SYS_set_tid_address:    return __nacl_abandon_thread((void *)a);
    case SYS_get_robust_list:
    case SYS_set_robust_list:    return 0; // pthread_exit walks the list itself
    default:                     return __route_file_call(n, a, b, c, d, e, f);
    }
}

// `cancels` is WAIT_CANCELS at a cancellation point, or else 0.
ROUTE __route(int cancels, long n, long a, long b, long c, long d, long e, long f)
{
    switch (n) {
    case SYS_read:            return __READING(cancels, __nacl_read(a, (void *)b, c));
    case SYS_readv:           return __READING(cancels, __nacl_readv(a, (void *)b, c));
    case SYS_write:           return __WRITING(cancels, __nacl_write(a, (void *)b, c));
    case SYS_writev:          return __WRITING(cancels, __nacl_writev(a, (void *)b, c));
    case SYS_futex:           return __nacl_futex((void *)a, b, c, (void *)d, cancels);
    case SYS_nanosleep:       return __nacl_sleep(0, 0, (void *)a, (void *)b, cancels);
    case SYS_clock_nanosleep: return __nacl_sleep(a, b, (void *)c, (void *)d, cancels);
    }
    if (cancels && n != SYS_close)
        __testcancel();
    return __route_process_call(n, a, b, c, d, e, f);
}

ROUTE __syscall_cp(long n, long a, long b, long c, long d, long e, long f)
                                             { return __route(WAIT_CANCELS, n, a, b, c, d, e, f); }
ROUTE __syscall6(long n, long a, long b, long c, long d, long e, long f)
                                                         { return __route(0, n, a, b, c, d, e, f); }
ROUTE __syscall5(long n, long a, long b, long c, long d, long e)
                                                         { return __syscall6(n, a, b, c, d, e, 0); }
ROUTE __syscall4(long n, long a, long b, long c, long d) { return __syscall6(n, a, b, c, d, 0, 0); }
ROUTE __syscall3(long n, long a, long b, long c)         { return __syscall6(n, a, b, c, 0, 0, 0); }
ROUTE __syscall2(long n, long a, long b)                 { return __syscall6(n, a, b, 0, 0, 0, 0); }
ROUTE __syscall1(long n, long a)                         { return __syscall6(n, a, 0, 0, 0, 0, 0); }
ROUTE __syscall0(long n)                                 { return __syscall6(n, 0, 0, 0, 0, 0, 0); }
// clang-format on

#undef ROUTE

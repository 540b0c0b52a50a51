// The Linux system calls that the port makes out of the IRT's interfaces. Like the kernel's, each
// returns a negative errno on failure.
#pragma once

#define __GUEST_ID 65534 // the guest's user and group

struct iovec;
struct k_sigaction;
struct kstat;
struct msghdr;
struct rlimit;
struct statfs;
struct sysinfo;
struct timespec;
struct utsname;
struct winsize;

// The manner of a call that may wait.
enum {
    WAIT_RESTARTS = 1 << 0,    // it goes on after a handler that has SA_RESTART
    WAIT_CANCELS = 1 << 1,     // it is a cancellation point
    WAIT_WRITES = 1 << 2,      // it is a write, which seldom really waits
    WAIT_BREAKS_PIPE = 1 << 3, // EPIPE comes with SIGPIPE
};

enum {
    WAIT_IS_OVER,
    WAIT_AGAIN
};

// Makes a call that may wait, and that gives EINTR if a signal or a cancellation comes.
#define WAITING(manner, call)                                                                      \
    __extension__({                                                                                \
        long __result;                                                                             \
        do {                                                                                       \
            __result = __before_wait(manner);                                                      \
            if (!__result)                                                                         \
                __result = (call);                                                                 \
        } while (__after_wait(manner, __result) == WAIT_AGAIN);                                    \
        __result;                                                                                  \
    })

// signals/delivery.c and signals/thread.c, or else the stand-ins in signals/absent.c
long __before_wait(int manner);
int __after_wait(int manner, long result);
unsigned long long __set_mask_for_wait(const void *set); // returns the mask to put back
void __await_handler(void);
void __note_thread_start(void *thread);
void __note_thread_end(void);
long __nacl_sigaction(int number, const struct k_sigaction *action, struct k_sigaction *old);
long __nacl_sigprocmask(int how, const void *set, void *old);
long __nacl_send_signal(int thread_or_zero, int number, const void *information_or_null);
void __testcancel(void);

// system/descriptors.c
long __nacl_close(int number);
long __nacl_dup(int number);
long __nacl_dup3(int number, int copy, int flags);
long __nacl_get_status_flags(int number);
long __nacl_set_status_flags(int number, long flags);
long __nacl_set_descriptor_flags(int number, long flags);
long __nacl_fcntl(int number, int command, long argument);
long __nacl_flock(int number, int operation);
long __nacl_fadvise(int number, int advice);

// system/files.c
long __nacl_read(int number, void *buffer, unsigned long size);
long __nacl_write(int number, const void *buffer, unsigned long size);
long __nacl_readv(int number, const struct iovec *parts, int count);
long __nacl_writev(int number, const struct iovec *parts, int count);
long __nacl_pread(int number, void *buffer, unsigned long size, long long offset);
long __nacl_pwrite(int number, const void *buffer, unsigned long size, long long offset);
long __nacl_preadv(int number, const struct iovec *parts, int count, long long offset);
long __nacl_pwritev(int number, const struct iovec *parts, int count, long long offset);
long __nacl_seek(int number, long long offset, int whence, long long *position);
long __nacl_fsync(int number);
long __nacl_fdatasync(int number);
long __nacl_ftruncate(int number, long long size);
long __nacl_fallocate(int number, int mode, long long offset, long long size);
long __nacl_msync(void *address, unsigned long size, int flags);

// system/paths.c and system/folders.c
long __nacl_openat(int folder, const char *path, int flags, unsigned mode);
long __nacl_fstat(int number, struct kstat *status);
long __nacl_fstatat(int folder, const char *path, struct kstat *status, int flags);
long __nacl_statfs(const char *path, struct statfs *status);
long __nacl_fstatfs(int number, struct statfs *status);
long __nacl_faccessat(int folder, const char *path, int access, int flags);
long __nacl_fchmod(int number, unsigned mode);
long __nacl_fchmodat(int folder, const char *path, unsigned mode, int flags);
long __nacl_fchownat(int folder, const char *path, unsigned user, unsigned group, int flags);
long __nacl_mkdirat(int folder, const char *path, unsigned mode);
long __nacl_mknodat(int folder, const char *path, unsigned mode);
long __nacl_unlinkat(int folder, const char *path, int flags);
long __nacl_renameat(int folder, const char *path, int new_folder, const char *new_path);
long __nacl_linkat(int folder, const char *path, int new_folder, const char *new_path, int flags);
long __nacl_symlinkat(const char *target, int folder, const char *path);
long __nacl_readlinkat(int folder, const char *path, char *target, unsigned long size);
long __nacl_utimensat(int folder, const char *path, const struct timespec *times, int flags);
long __nacl_truncate(const char *path, long long size);
long __nacl_getdents(int folder, void *buffer, unsigned long size);
long __nacl_getcwd(char *buffer, unsigned long size);
long __nacl_chdir(const char *path);
long __nacl_fchdir(int folder);
long __nacl_umask(unsigned mask);

// system/channels.c and system/terminal.c
long __nacl_pipe(int numbers[2], int flags);
long __nacl_socketpair(int family, int type, int protocol, int numbers[2]);
long __nacl_sendto(int number, const void *buffer, unsigned long size, int flags,
                   const void *address);
long __nacl_recvfrom(int number, void *buffer, unsigned long size, int flags,
                     unsigned *address_size);
long __nacl_sendmsg(int number, const struct msghdr *message, int flags);
long __nacl_recvmsg(int number, struct msghdr *message, int flags);
long __nacl_shutdown(int number, int direction);
long __nacl_getsockname(int number, void *address, unsigned *size);
long __nacl_getsockopt(int number, int level, int option, void *value, unsigned *size);
long __nacl_setsockopt(int number);
long __nacl_terminal_size(int number, struct winsize *size);
long __nacl_ioctl(int number, int request, void *argument);

// system/process.c and system/identity.c
long __nacl_mmap(void *address, unsigned long size, int protection, int flags, int number,
                 long long offset);
long __nacl_munmap(void *address, unsigned long size);
long __nacl_mprotect(void *address, unsigned long size, int protection);
long __nacl_madvise(int advice);
long __nacl_exit_group(int status);
long __nacl_getpid(void);
long __nacl_getrandom(void *buffer, unsigned long size);
long __nacl_getaffinity(unsigned long size, unsigned char *processors);
long __nacl_prlimit(int resource, const struct rlimit *wanted, struct rlimit *current);
long __nacl_sysinfo(struct sysinfo *information);
long __nacl_uname(struct utsname *names);
long __nacl_kill(int process, int number, const void *information_or_null);
long __nacl_set_ids(unsigned first, unsigned second, unsigned third);
long __nacl_get_ids(unsigned *real, unsigned *effective, unsigned *saved);
long __nacl_own_group(int process);
long __nacl_priority_bound(int policy, int is_highest);
long __nacl_set_scheduling(int policy, const int *priority);

// system/clocks.c
long __nacl_clock_gettime(int clock, struct timespec *time);
long __nacl_clock_getres(int clock, struct timespec *resolution);
long __nacl_clock_settime(int clock, const struct timespec *time);
long __nacl_sleep(int clock, int flags, const struct timespec *time, struct timespec *left_or_null,
                  int manner);

// system/futex.c and system/threads.c
long __nacl_futex(volatile int *word, int operation, int value, const struct timespec *timeout,
                  int manner);
long __nacl_yield(void);
long __nacl_gettid(void);
long __nacl_exit_thread(void);
long __nacl_abandon_thread(volatile int *word);

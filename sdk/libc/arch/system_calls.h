// The Linux system calls that the port makes out of the IRT's interfaces. Like the kernel's, each
// returns a negative errno on failure.
#pragma once

struct iovec;
struct k_sigaction;
struct kstat;
struct rlimit;
struct sysinfo;
struct timespec;
struct utsname;

// system/descriptors.c
long __nacl_close(int number);
long __nacl_dup(int number);
long __nacl_dup3(int number, int copy, int flags);
long __nacl_fcntl(int number, int command, long argument);
long __nacl_flock(int number);

// system/files.c
long __nacl_read(int number, void *buffer, unsigned long size);
long __nacl_write(int number, const void *buffer, unsigned long size);
long __nacl_readv(int number, const struct iovec *parts, int count);
long __nacl_writev(int number, const struct iovec *parts, int count);
long __nacl_pread(int number, void *buffer, unsigned long size, long long offset);
long __nacl_pwrite(int number, const void *buffer, unsigned long size, long long offset);
long __nacl_seek(int number, long long offset, int whence, long long *position);
long __nacl_fstat(int number, struct kstat *status);
long __nacl_fchmod(int number, unsigned mode);
long __nacl_fsync(int number);
long __nacl_fdatasync(int number);
long __nacl_ftruncate(int number, long long size);
long __nacl_fallocate(int number, int mode, long long offset, long long size);
long __nacl_ioctl(int number, int request, void *argument);

// system/paths.c
long __nacl_openat(int folder, const char *path, int flags, unsigned mode);
long __nacl_fstatat(int folder, const char *path, struct kstat *status, int flags);
long __nacl_faccessat(int folder, const char *path, int mode);
long __nacl_fchmodat(int folder, const char *path, unsigned mode);
long __nacl_mkdirat(int folder, const char *path, unsigned mode);
long __nacl_unlinkat(int folder, const char *path, int flags);
long __nacl_renameat(int folder, const char *path, int new_folder, const char *new_path);
long __nacl_linkat(int folder, const char *path, int new_folder, const char *new_path);
long __nacl_symlinkat(const char *target, int folder, const char *path);
long __nacl_readlinkat(int folder, const char *path, char *buffer, unsigned long size);
long __nacl_utimensat(int folder, const char *path, const struct timespec *times);
long __nacl_truncate(const char *path, long long size);
long __nacl_getdents(int folder, void *buffer, unsigned long size);
long __nacl_getcwd(char *buffer, unsigned long size);
long __nacl_chdir(const char *path);
long __nacl_fchdir(int folder);
long __nacl_umask(unsigned mask);

// system/process.c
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

// system/clocks.c
long __nacl_clock_gettime(int clock, struct timespec *time);
long __nacl_clock_getres(int clock, struct timespec *resolution);
long __nacl_sleep(int clock, int flags, const struct timespec *time);

// system/signals.c
long __nacl_sigaction(int signal, const struct k_sigaction *action, struct k_sigaction *old);
long __nacl_sigprocmask(int how, const void *set, void *old);
long __nacl_sigpending(void *set);
long __nacl_kill(int process, int signal);
long __nacl_tkill(int thread, int signal);

// system/futex.c and system/threads.c
long __nacl_futex(volatile int *word, int operation, int value, const struct timespec *timeout);
long __nacl_yield(void);
long __nacl_exit_thread(void);

// These do not look for a cancellation unless system/cancel.c is linked.
long __nacl_cancellable_futex(volatile int *word, int operation, int value,
                              const struct timespec *timeout);
long __nacl_cancellable_sleep(int clock, int flags, const struct timespec *time);
void __testcancel(void);

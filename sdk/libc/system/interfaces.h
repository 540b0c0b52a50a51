// The IRT interfaces that the library stands on. A function returns 0 or a positive errno.
#pragma once

#include <errno.h>
#include <kstat.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

// The IRT's timespec is ours. So is its timeval, but for the unit.
struct interfaces {
    struct {
        void (*exit)(int status);
        int (*gettod)(struct timespec *);
        int (*clock)(int *microseconds);
        int (*nanosleep)(const struct timespec *time, struct timespec *left);
        int (*sched_yield)(void);
        int (*sysconf)(int name, int *value);
    } basic;
    struct {
        int (*close)(int);
        int (*dup)(int, int *copy);
        int (*dup2)(int, int copy);
        int (*read)(int, void *buffer, size_t size, size_t *done);
        int (*write)(int, const void *buffer, size_t size, size_t *done);
        int (*seek)(int, long long offset, int whence, long long *position);
        int (*fstat)(int, struct kstat *);
        int (*getdents)(int, void *buffer, size_t size, size_t *done);
        int (*fchdir)(int);
        int (*fchmod)(int, unsigned mode);
        int (*fsync)(int);
        int (*fdatasync)(int);
        int (*ftruncate)(int, long long size);
        int (*isatty)(int, int *result);
    } fdio;
    struct {
        int (*open)(const char *path, int flags, unsigned mode, int *number);
        int (*stat)(const char *path, struct kstat *);
        int (*mkdir)(const char *path, unsigned mode);
        int (*rmdir)(const char *path);
        int (*chdir)(const char *path);
        int (*getcwd)(char *buffer, size_t size);
        int (*unlink)(const char *path);
        int (*truncate)(const char *path, long long size);
        int (*lstat)(const char *path, struct kstat *);
        int (*link)(const char *path, const char *new_path);
        int (*rename)(const char *path, const char *new_path);
        int (*symlink)(const char *target, const char *path);
        int (*chmod)(const char *path, unsigned mode);
        int (*access)(const char *path, int mode);
        int (*readlink)(const char *path, char *buffer, size_t size, size_t *done);
        int (*utimes)(const char *path, const struct timespec *times);
    } filename;
    struct {
        int (*mmap)(void **address, size_t size, int protection, int flags, int, long long offset);
        int (*munmap)(void *address, size_t size);
        int (*mprotect)(void *address, size_t size, int protection);
    } memory;
    struct {
        int (*create)(void (*function)(void), void *stack_top, void *thread_pointer);
        void (*exit)(volatile int *stack_flag);
        int (*nice)(int level);
    } thread;
    struct {
        int (*wait_abs)(volatile int *word, int value, const struct timespec *deadline);
        int (*wake)(volatile int *word, int most, int *woken);
    } futex;
    struct {
        int (*init)(void *thread_pointer);
        void *(*get)(void);
    } tls;
    struct {
        int (*getres)(int clock, struct timespec *);
        int (*gettime)(int clock, struct timespec *);
    } clock;
    struct {
        int (*get_bytes)(void *buffer, size_t size, size_t *done);
    } random;
    struct {
        int (*getpid)(int *process);
    } process;
};

extern struct interfaces __irt;

typedef size_t interface_query(const char *name, void *table, size_t size);

void __find_interfaces(interface_query *query);

// Calls a function that the runtime may lack. The result is 0 or a negative errno.
#define IRT(function, ...) (__irt.function ? -__irt.function(__VA_ARGS__) : -ENOSYS)

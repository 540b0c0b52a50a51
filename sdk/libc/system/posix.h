// pnacl-irt-posix, which has what Native Client's interfaces lack. The library asks for it at the
// first call that needs it, so a program that makes no such call holds nothing of it.
#pragma once

#include "interfaces.h"

#include <stdbool.h>

struct flock;
struct pollfd;
struct termios;
struct winsize;

struct posix_file_system {
    uint64_t type, block_size, fragment_size, name_limit, flags, id;
    uint64_t blocks, free_blocks, available_blocks, files, free_files;
};

enum posix_lock_command {
    POSIX_LOCK_QUERY,
    POSIX_LOCK_TRY,
    POSIX_LOCK_WAIT,
};

enum {
    POSIX_AFTER_OUTPUT = 1 << 0,
    POSIX_DISCARDING_INPUT = 1 << 1,
};

#define POSIX_SOCKET_TYPE_SHIFT 24 // in the result of get_flags

// docs/reference/irt.md describes the functions. Deadlines are on CLOCK_MONOTONIC.
struct posix_interface {
    int (*open)(int folder, const char *path, int flags, unsigned mode, int *number);
    int (*stat)(int, const char *path_or_null, int follows, struct kstat *);
    int (*stat_file_system)(int, const char *path_or_null, struct posix_file_system *);
    int (*access)(int folder, const char *path, int follows, int access);
    int (*change_mode)(int, const char *path_or_null, int follows, unsigned mode);
    int (*change_times)(int, const char *path_or_null, int follows, const struct timespec *);
    int (*make_node)(int folder, const char *path, unsigned type_and_mode);
    int (*make_symlink)(const char *target, int folder, const char *path);
    int (*read_link)(int folder, const char *path, char *buffer, size_t size, size_t *done);
    int (*unlink)(int folder, const char *path, int is_folder);
    int (*link)(int folder, const char *path, int follows, int new_folder, const char *new_path);
    int (*rename)(int folder, const char *path, int new_folder, const char *new_path);
    int (*change_folder)(const char *path);
    unsigned (*swap_umask)(unsigned mask);
    int (*open_temporary)(int *number);

    int (*read_at)(int, void *buffer, size_t size, long long offset, size_t *done);
    int (*write_at)(int, const void *buffer, size_t size, long long offset, size_t *done);
    int (*seek)(int, long long offset, int whence, long long *position);
    int (*list)(int, void *buffer, size_t size, size_t *done);
    int (*duplicate)(int, int lowest, int *copy);
    int (*get_flags)(int, int *flags);
    int (*set_flags)(int, int flags);
    int (*allocate)(int, int mode, long long offset, long long size);
    int (*sync_memory)(void *address, size_t size, int flags);
    int (*lock_range)(int, enum posix_lock_command, int is_by_description, struct flock *);
    int (*lock_file)(int, int operation);

    int (*make_pipe)(int flags, int numbers[2]);
    int (*make_sockets)(int type, int flags, int numbers[2]);
    int (*send)(int, const void *buffer, size_t size, int flags, size_t *done);
    int (*receive)(int, void *buffer, size_t size, int flags, size_t *done);
    int (*shut_down)(int, int direction);
    int (*count_unread)(int, int *count);
    int (*poll)(struct pollfd *, size_t count, const struct timespec *deadline_or_null);

    int (*get_terminal_size)(int, struct winsize *);
    int (*get_terminal_modes)(int, struct termios *);
    int (*change_terminal)(int, int manner, const struct termios *modes_or_null);

    int (*watch_flag)(const volatile int *flag);
    void (*interrupt)(const volatile int *flag);
    void (*take_signals)(uint32_t taken, uint32_t ignored);
    int (*await_signals)(const struct timespec *deadline_or_null, uint32_t *arrived);
    void (*end_await)(void);
    void (*end_by_signal)(int signal);
    void (*allow_spare_thread)(void);
    uintptr_t (*swap_stack_limit)(uintptr_t limit);
};

extern struct posix_interface __posix;

// Whether the runtime has the interface. __posix is filled in if so.
bool __has_posix(void);

// The result is 0 or a negative errno.
#define POSIX(function, ...) (__has_posix() ? -__posix.function(__VA_ARGS__) : -ENOSYS)

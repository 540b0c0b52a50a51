// What the sandbox asks of the host's broker, which does all that needs a path or makes a
// descriptor. The broker trusts nothing in a request.
//
// A connection is a socket from SERVICE_CONNECT_FILES. The first message on it brings the memory of
// a struct broker_mailbox, in which requests and replies take turns; later ones bring the
// descriptors that replies announce. The host has a thread for each connection, and the sandbox
// opens another when all are busy. So a request may take as long as it needs, and holds up neither
// other requests nor the limits. Every layout is the same on all targets.
#pragma once

#include "protocol/turn.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define BROKER_PATH_SIZE 4096
#define BROKER_CONNECTION_LIMIT 16

// A handle is the number of something that the host keeps open for the guest. It goes on naming
// that file or folder whatever becomes of its path.
#define BROKER_FIRST_FOLDER 0U // the folder that the guest starts in; it is never released
#define BROKER_NO_HANDLE UINT32_MAX
#define BROKER_HANDLE_LIMIT 1088U

// Only append. The host answers an operation that it does not know with ENOSYS.
enum broker_operation {
    // These act on `path`. If it is relative, it starts in the folder `handle`.
    BROKER_OPEN,             // takes `open_flags` and `permissions`; gives `kind`, `handle`, and a
                             // descriptor if it is a file or a folder of the host's
    BROKER_STAT,             // gives `stat` and `kind`
    BROKER_STAT_FILE_SYSTEM, // gives `file_system`
    BROKER_ACCESS,           // takes `access`
    BROKER_CHANGE_MODE,      // takes `permissions`
    BROKER_CHANGE_TIMES,     // takes `times`
    BROKER_READ_LINK,        // gives `text`
    BROKER_ENTER_FOLDER,     // gives `handle`, for a working folder
    BROKER_MAKE_FOLDER,      // takes `permissions`
    BROKER_MAKE_FIFO,        // takes `permissions`
    BROKER_MAKE_SYMLINK,     // `second_path` is what the link holds
    BROKER_REMOVE_FOLDER,
    BROKER_UNLINK,
    BROKER_LINK,   // the new name is `second_path`, from `second_handle`
    BROKER_RENAME, // likewise

    // These act on `handle`.
    BROKER_RELEASE,
    BROKER_SET_APPEND,   // takes `open_flags`
    BROKER_NAME_FOLDER,  // `path` is a guess; gives the folder's present guest path as `text`
    BROKER_LIST_ANCHORS, // takes `entry_index`; gives `stat` and `text`, or ENOENT past the last

    BROKER_OPEN_TEMPORARY, // gives `handle` and a descriptor, of a file that has no name
    BROKER_MAKE_PIPE,      // gives two descriptors, which do not block
    BROKER_MAKE_SOCKETS,   // takes `socket_type`; likewise
    BROKER_GET_UMASK,      // gives `umask`
    BROKER_SET_TERMINAL,   // takes `terminal`
    BROKER_OPERATION_COUNT
};

// A request's options.
enum {
    BROKER_NO_FOLLOW = 1 << 0,   // a symbolic link at the end of the path is itself the object
    BROKER_ON_HANDLE = 1 << 1,   // the object is `handle`, and there is no path
    BROKER_KEEP_HANDLE = 1 << 2, // BROKER_OPEN gives a handle too
    // The request comes from pnacl-irt-posix, which sees more than Native Client's interfaces do:
    // the devices, the names in folders that only lead to grants, and which files are its own.
    BROKER_POSIX = 1 << 3,
    BROKER_NO_UMASK = 1 << 4, // the guest has a umask of its own, and has applied it
};

// NaCl's values, and those of our C library. They are not Linux's on every target.
enum {
    BROKER_OPEN_ACCESS_MASK = 03, // O_RDONLY, O_WRONLY or O_RDWR
    BROKER_OPEN_CREATE = 0100,
    BROKER_OPEN_EXCLUSIVE = 0200,
    BROKER_OPEN_TRUNCATE = 01000,
    BROKER_OPEN_APPEND = 02000,
    BROKER_OPEN_NONBLOCK = 04000,
    BROKER_OPEN_SYNC = 010000,
    BROKER_OPEN_DIRECTORY = 0200000,
    BROKER_OPEN_NOFOLLOW = 0400000,
    BROKER_OPEN_PATH = 010000000, // gives only a handle
};

// What a path led to. The sandbox plays the part of the devices, and gets no descriptor for them.
enum broker_kind {
    BROKER_FILE,
    BROKER_FOLDER,
    BROKER_ANCHORED_FOLDER, // BROKER_LIST_ANCHORS has names that reading the folder does not show
    BROKER_NULL,
    BROKER_ZERO,
    BROKER_FULL,
    BROKER_RANDOM,
    BROKER_TERMINAL,
    BROKER_STANDARD_INPUT,
    BROKER_STANDARD_OUTPUT,
    BROKER_STANDARD_ERROR,
};

// In a change of times, the nanoseconds may be Linux's UTIME_NOW or UTIME_OMIT.
struct broker_time {
    int64_t seconds, nanoseconds;
};

// NaCl's struct stat.
struct broker_stat {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device;
    int64_t size;
    int32_t block_size, blocks;
    struct broker_time accessed, modified, changed;
};

struct broker_file_system {
    uint64_t type, block_size, fragment_size, name_limit, flags, id;
    uint64_t blocks, free_blocks, available_blocks, files, free_files;
};

// The kernel's struct termios, which is not the C library's.
struct terminal_modes {
    uint32_t input, output, control, local;
    uint8_t line_discipline, characters[19];
};

struct broker_request {
    uint32_t operation; // enum broker_operation
    uint32_t options;
    uint32_t handle, second_handle;
    uint32_t finished_handle; // any request may also release one; 0 for none
    uint32_t padding;
    union {
        struct {
            uint32_t permissions; // of a file that is changed or made
            uint32_t open_flags;
        };
        uint32_t access;             // a mask of R_OK, W_OK and X_OK
        struct broker_time times[2]; // accessed, modified
        uint32_t entry_index;
        uint32_t socket_type;
        struct {
            uint32_t stream;
            uint32_t drains_output, discards_input, changes_modes; // in that order
            struct terminal_modes modes;
        } terminal;
    };
};

struct broker_reply {
    int32_t error; // 0, or a positive errno
    uint32_t descriptor_count;
    uint32_t kind;       // enum broker_kind
    uint32_t handle;     // BROKER_NO_HANDLE if the host had no room for that of a file
    uint64_t disk_taken; // in bytes, by a new name; it is measured only under a write limit
    union {
        struct broker_stat stat;
        struct broker_file_system file_system;
        uint32_t umask;
    };
};

struct broker_mailbox {
    struct turn turn;
    union {
        struct broker_request request;
        struct broker_reply reply;
    };
    union {
        char path[BROKER_PATH_SIZE];
        char text[BROKER_PATH_SIZE]; // of the reply
    };
    char second_path[BROKER_PATH_SIZE];
};

// A request and its reply, as each side holds them in its own memory. All texts are zero-ended.
struct broker_call {
    struct broker_request request;
    const char *path, *second_path;
    struct broker_reply reply;
    char *text; // room for BROKER_PATH_SIZE bytes
    int descriptors[2];
};

// The other side may be changing the text meanwhile. The copy is zero-ended whatever it does.
static inline void broker_copy_text(char to[BROKER_PATH_SIZE], const char *from)
{
    size_t length = strnlen(from, BROKER_PATH_SIZE - 1);
    *(char *)mempcpy(to, from, length) = 0;
}

// The host's user and group, which a guest knows by this number. All others are 0 to it.
#define BROKER_GUEST_ID 65534U
struct broker_owner {
    uint32_t user, group;
};

// With no owner, as for Native Client's interfaces, every user and group is 0.
static inline struct broker_stat broker_stat_from(const struct stat *status,
                                                  const struct broker_owner *owner)
{
    return (struct broker_stat){
        .device = status->st_dev,
        .inode = status->st_ino,
        .mode = status->st_mode,
        .links = (uint32_t)status->st_nlink,
        .user = owner && status->st_uid == owner->user ? BROKER_GUEST_ID : 0,
        .group = owner && status->st_gid == owner->group ? BROKER_GUEST_ID : 0,
        .size = status->st_size,
        .block_size = (int32_t)status->st_blksize,
        .blocks = status->st_blocks > INT32_MAX ? INT32_MAX : (int32_t)status->st_blocks,
        .accessed = {status->st_atim.tv_sec, status->st_atim.tv_nsec},
        .modified = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec},
        .changed = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec},
    };
}

// The status of a device, which is on no file system of the host's.
static inline struct broker_stat broker_stat_of_device(enum broker_kind kind)
{
    return (struct broker_stat){.inode = kind,
                                .mode = S_IFCHR | 0666,
                                .links = 1,
                                .special_device = kind,
                                .block_size = 4096};
}

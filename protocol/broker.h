// What the sandbox asks of the host. Each request is one message of exactly the struct's size, and
// gets one reply before the next is sent. No descriptor travels to the host, and the host keeps no
// state: the working folder and the guest's descriptor table are the sandbox's.
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#define BROKER_PATH_SIZE 4096

// Only append. The host answers an operation that it does not know with ENOSYS.
enum broker_operation {
    BROKER_OPEN,        // path, flags, mode; gives a descriptor of a regular file or a folder
    BROKER_STAT,        // path; gives stat
    BROKER_LSTAT,       // path; gives stat
    BROKER_MKDIR,       // path, mode
    BROKER_RMDIR,       // path
    BROKER_UNLINK,      // path
    BROKER_LINK,        // path, and the new name in second_path
    BROKER_RENAME,      // path, and the new name in second_path
    BROKER_SYMLINK,     // path is the new link; second_path is its contents, as the guest gave them
    BROKER_READLINK,    // path; gives text
    BROKER_CHMOD,       // path, mode
    BROKER_ACCESS,      // path; mode is a mask of R_OK, W_OK and X_OK
    BROKER_UTIMES,      // path, and times unless flags is BROKER_TIMES_NOW
    BROKER_FIND_FOLDER, // path, which must be a folder; gives its guest path with no . or .. as
                        // text
    BROKER_CONNECT,     // flags is an enum broker_service; gives a descriptor
    BROKER_OPEN_FRAME,  // gives a descriptor to write a Pepper frame to
    BROKER_KEEP_FRAME,  // that frame is complete; mode is its number
};

// A service has a descriptor and a protocol of its own, and costs nothing until a guest uses it.
enum broker_service {
    BROKER_SERVICE_CALLS, // between a guest and the application that embeds it
};

// NaCl's values. They are not Linux's on every target.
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
};

#define BROKER_TIMES_NOW 1U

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

// Paths are absolute guest paths, zero-ended and not normalized: the working folder, a slash, and
// whatever the guest wrote.
struct broker_request {
    uint32_t operation; // enum broker_operation
    uint32_t flags, mode;
    uint32_t reserved;
    struct broker_time times[2]; // accessed, modified
    char path[BROKER_PATH_SIZE];
    char second_path[BROKER_PATH_SIZE];
};

// The host may leave off the end of the message, which then counts as zeros.
struct broker_reply {
    int32_t error; // 0, or a positive errno
    uint32_t reserved;
    struct broker_stat stat;
    char text[BROKER_PATH_SIZE]; // zero-ended
};

// The host's users and groups are none of a guest's business, so they stay zero.
static inline struct broker_stat broker_stat_from(const struct stat *status)
{
    return (struct broker_stat){
        .device = status->st_dev,
        .inode = status->st_ino,
        .mode = status->st_mode,
        .links = (uint32_t)status->st_nlink,
        .size = status->st_size,
        .block_size = (int32_t)status->st_blksize,
        .blocks = status->st_blocks > INT32_MAX ? INT32_MAX : (int32_t)status->st_blocks,
        .accessed = {status->st_atim.tv_sec, status->st_atim.tv_nsec},
        .modified = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec},
        .changed = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec},
    };
}

// The guest's descriptor table. Its numbers are not the process's, so a guest can name none of the
// sandbox's own descriptors. Calls return 0 or an errno.
#pragma once

#include "protocol/broker.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define GUEST_DESCRIPTOR_LIMIT 1024U

// In place of a stream's descriptor: reading it gives no bytes.
#define ENDED_INPUT (-1)

enum file_kind {
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_PATH,   // only names a file or folder, as O_PATH does
    FILE_STREAM, // one of the three that the guest was started with, whatever it really is
    FILE_PIPE,
    FILE_SOCKET,
    FILE_DEVICE,
};

// An open file description: what one or more guest descriptors refer to.
struct open_file {
    enum file_kind kind;
    enum broker_kind device;
    _Atomic int descriptor; // -1 if it has none
    uint32_t handle;        // or BROKER_NO_HANDLE
    _Atomic uint32_t flags; // BROKER_OPEN_*: the access mode and the status flags
    _Atomic uint32_t references;

    // For a regular file: see position.c.
    pthread_mutex_t position_lock;
    bool has_position; // or else the kernel has it
    int64_t position;

    uint32_t socket_type;
    bool has_anchors;                // a folder with names that only the broker can list
    _Atomic uint32_t anchors_listed; // how many of those have been read
    _Atomic bool has_moved;          // a stream in which the guest has sought
    _Atomic bool was_locked;         // so the host's handle may be what still holds a lock

    // What it has cost against the limits.
    bool is_temporary;           // it is in no grant, so its size counts as memory
    _Atomic bool was_mapped;     // so it may outlive its descriptors
    _Atomic uint64_t memory;     // to refund when it is closed
    _Atomic uint64_t holes_paid; // disk that stores through its mappings may yet take
};

static inline bool file_is_readable(const struct open_file *file)
{
    return (file->flags & BROKER_OPEN_ACCESS_MASK) != 1 && file->kind != FILE_PATH;
}

static inline bool file_is_writable(const struct open_file *file)
{
    return (file->flags & BROKER_OPEN_ACCESS_MASK) != 0;
}

// Makes a description with one reference. It takes the descriptor, the handle and the memory of the
// model, even if it fails by returning null.
struct open_file *file_create(const struct open_file *model);
void file_release(struct open_file **file);
#define AUTO_RELEASE __attribute__((cleanup(file_release)))

// Null for a bad number. The file stays open until it is released, even if the guest closes it.
struct open_file *descriptors_hold(uint32_t number);

// Null unless that standard stream is still open, under any number.
struct open_file *descriptors_hold_stream(int stream);

// Which standard stream a FILE_STREAM began as.
uint32_t descriptors_stream_number(const struct open_file *file);

// Gives the file the first free number from `lowest`. It takes the reference, even if it fails; a
// null file gives ENOMEM.
int descriptors_add(struct open_file *file, uint32_t lowest, uint32_t *number);
int descriptors_close(uint32_t number);
int descriptors_duplicate(uint32_t number, uint32_t lowest, uint32_t *copy);
int descriptors_duplicate_to(uint32_t number, uint32_t copy);

// From now on closing any descriptor of a file drops the process's record locks on it.
void descriptors_note_record_lock(void);

// Leaves the process's standard input and output to the IRT, open for good. The guest's input is
// then at its end, and what it writes to its output goes to standard error.
void descriptors_take_streams(void);

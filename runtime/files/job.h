// One request to the broker, while it is carried out. Each action returns 0 or an errno.
#pragma once

#include "runtime/files/broker.h"
#include "runtime/files/walk.h"

#include <errno.h>

struct job {
    struct broker *broker;
    struct broker_call *call;
    const struct broker_request *request;
    struct handle *handle; // the request's, or null if it names none
    struct place place;    // where its path leads
    struct handle *opened; // the new handle, if any; it owns the descriptor of the reply
};

static inline int result_of(long returned)
{
    return returned < 0 ? errno : 0;
}

static inline bool has_option(const struct job *job, uint32_t option)
{
    return job->request->options & option;
}

static inline bool is_device(const struct place *place)
{
    return place->kind >= BROKER_NULL;
}

// A guest sets no set-user-ID or set-group-ID bit, as POSIX allows. Native Client had no sticky
// bit.
static inline mode_t permissions_of(const struct job *job)
{
    return job->request->permissions & (has_option(job, BROKER_POSIX) ? 01777U : 0777U);
}

// Follows a path from a handle. place_release must follow, whatever the result.
static inline int find_place(const struct job *job, const struct handle *from, const char *path,
                             enum last_link last_link, struct place *place)
{
    struct route route = {from && from->is_folder ? &from->position : NULL, path, last_link,
                          .sees_devices = has_option(job, BROKER_POSIX)};
    int error = walk(job->broker->tree, route, place);
    return error == EBADF && from ? ENOTDIR : error;
}

// opening.c
int open_path(struct job *job);
int enter_folder(struct job *job);
int open_temporary(struct job *job);
int make_pipe(struct job *job);
int make_sockets(struct job *job);

// names.c
int make_folder(struct job *job);
int make_fifo(struct job *job);
int make_symbolic_link(struct job *job);
int remove_folder(struct job *job);
int remove_name(struct job *job);
int add_link(struct job *job);
int rename_place(struct job *job);

// The size of the folder that holds a place, in blocks, to pass to finish_new_name.
int64_t folder_blocks(const struct job *job, const struct place *place);

// Gives a new file or folder the permissions that the guest asked for, and reports its cost.
void finish_new_name(struct job *job, const struct place *place, int64_t folder_blocks_before);

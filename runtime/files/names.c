// Requests that add, move or remove a name in a folder. None follows a link at the end of its path.
#include "runtime/files/job.h"

#include "base/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define BLOCK_SIZE 512  // the unit of st_blocks
#define INODE_SIZE 256U // as on ext4; no call tells

int64_t folder_blocks(const struct job *job, const struct place *place)
{
    struct stat status;
    bool is_known = job->broker->measures_disk && fstat(place->folder.descriptor, &status) == 0;
    return is_known ? status.st_blocks : 0;
}

static void report_folder_growth(struct job *job, const struct place *place, int64_t blocks_before)
{
    int64_t growth = folder_blocks(job, place) - blocks_before;
    if (growth > 0)
        job->call->reply.disk_taken += (uint64_t)growth * BLOCK_SIZE;
}

void finish_new_name(struct job *job, const struct place *place, int64_t folder_blocks_before)
{
    if (!job->broker->measures_disk && !has_option(job, BROKER_NO_UMASK))
        return;
    job->call->reply.disk_taken = INODE_SIZE;
    report_folder_growth(job, place, folder_blocks_before);
    struct stat status;
    if (fstatat(place->folder.descriptor, place->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    job->call->reply.disk_taken += (uint64_t)status.st_blocks * BLOCK_SIZE;

    // The kernel has applied the application's umask, which a library cannot change.
    mode_t missing = permissions_of(job) & ~status.st_mode;
    if (has_option(job, BROKER_NO_UMASK) && missing && !S_ISLNK(status.st_mode))
        fchmodat(place->folder.descriptor, place->name, (status.st_mode | missing) & 07777,
                 AT_SYMLINK_NOFOLLOW);
}

static int check_new_name(const struct place *place, bool is_for_folder)
{
    if (place->exists)
        return EEXIST;
    if (place->ends_in_slash && !is_for_folder)
        return ENOENT;
    return place->read_only ? EROFS : 0;
}

static int make_entry(struct job *job, mode_t type)
{
    struct place *place = &job->place;
    int error = find_place(job, job->handle, job->call->path, KEEP, place);
    if (!error)
        error = check_new_name(place, type == S_IFDIR);
    if (error)
        return error;
    int folder = place->folder.descriptor;
    int64_t blocks = folder_blocks(job, place);
    switch (type) {
    case S_IFDIR: error = result_of(mkdirat(folder, place->name, permissions_of(job))); break;
    case S_IFIFO: error = result_of(mkfifoat(folder, place->name, permissions_of(job))); break;
    default: error = result_of(symlinkat(job->call->second_path, folder, place->name));
    }
    if (!error)
        finish_new_name(job, place, blocks);
    return error;
}

int make_folder(struct job *job)
{
    return make_entry(job, S_IFDIR);
}

int make_fifo(struct job *job)
{
    return make_entry(job, S_IFIFO);
}

int make_symbolic_link(struct job *job)
{
    return job->call->second_path[0] ? make_entry(job, S_IFLNK) : ENOENT;
}

// The calls that remove or move a name never follow it, even before a slash. So the slash can be
// left to the kernel, which has a rule for it in each of them.
static int prepare_to_change(struct place *place)
{
    if (place->read_only)
        return EROFS;
    if (place->is_pinned)
        return EBUSY;
    if (place->ends_in_slash)
        memcpy(place->name + strlen(place->name), "/", 2);
    return 0;
}

static int remove_entry(struct job *job, int flags)
{
    struct place *place = &job->place;
    int error = find_place(job, job->handle, job->call->path, KEEP, place);
    if (error)
        return error;
    if (!place->exists)
        return ENOENT;
    if (flags == AT_REMOVEDIR && place->ends_in_dot_dot)
        return ENOTEMPTY;
    error = prepare_to_change(place);
    if (error == EBUSY && flags != AT_REMOVEDIR)
        return EISDIR;
    return error ? error : result_of(unlinkat(place->folder.descriptor, place->name, flags));
}

int remove_folder(struct job *job)
{
    return remove_entry(job, AT_REMOVEDIR);
}

int remove_name(struct job *job)
{
    return remove_entry(job, 0);
}

// The old name must be writable too, or the new one would give a way to write to the file.
static int link_to(struct place *old, struct place *new)
{
    int error = check_new_name(new, false);
    if (error)
        return error;
    if (old->read_only)
        return EROFS;
    return result_of(
        linkat(old->folder.descriptor, old->name, new->folder.descriptor, new->name, 0));
}

static int move_to(struct place *old, struct place *new)
{
    if (!old->exists && old->read_only)
        return ENOENT;
    int error = prepare_to_change(old);
    if (!error)
        error = prepare_to_change(new);
    if (error)
        return error;
    return result_of(
        renameat(old->folder.descriptor, old->name, new->folder.descriptor, new->name));
}

static int act_on_second_path(struct job *job, int (*act)(struct place *old, struct place *new))
{
    struct handle *from = handles_hold(&job->broker->handles, job->request->second_handle);
    struct place new;
    int error = find_place(job, from, job->call->second_path, KEEP, &new);
    if (!error) {
        int64_t blocks = folder_blocks(job, &new);
        error = act(&job->place, &new);
        report_folder_growth(job, &new, blocks);
    }
    place_release(&new);
    handle_release(from);
    return error;
}

int add_link(struct job *job)
{
    return act_on_second_path(job, link_to);
}

int rename_place(struct job *job)
{
    int error = find_place(job, job->handle, job->call->path, KEEP, &job->place);
    return error ? error : act_on_second_path(job, move_to);
}

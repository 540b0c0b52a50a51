// The table of operations, and those that only look at a file or change its attributes.
#include "runtime/files/job.h"

#include "base/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#define USUAL_UMASK 022U

struct broker *broker_create(const struct tree *tree, struct terminals *terminals,
                             bool measures_disk)
{
    struct broker *broker = calloc(1, sizeof *broker);
    if (!broker)
        return NULL;
    broker->tree = tree;
    broker->terminals = terminals;
    broker->owner = (struct broker_owner){geteuid(), getegid()};
    broker->measures_disk = measures_disk;
    if (handles_start(&broker->handles, tree))
        return broker;
    broker_free(broker);
    return NULL;
}

void broker_free(struct broker *broker)
{
    if (broker)
        handles_free(&broker->handles);
    free(broker);
}

static bool is_on_handle(const struct job *job)
{
    return has_option(job, BROKER_ON_HANDLE);
}

// The place is then the handle's own descriptor, with an empty name.
static int stand_on_handle(struct job *job)
{
    if (!job->handle)
        return EBADF;
    struct place *place = &job->place;
    place->folder = job->handle->position;
    place->folder.owns_descriptor = false;
    place->exists = true;
    place->read_only = place->folder.read_only;
    place->kind = job->handle->is_folder ? BROKER_FOLDER : BROKER_FILE;
    return position_status(&place->folder, &place->status);
}

static int find_existing(struct job *job)
{
    struct place *place = &job->place;
    enum last_link last_link = has_option(job, BROKER_NO_FOLLOW) ? FOLLOW_BEFORE_SLASH : FOLLOW;
    int error = find_place(job, job->handle, job->call->path, last_link, place);
    if (error)
        return error;
    if (!place->exists)
        return ENOENT;
    return place->ends_in_slash && place->kind != BROKER_FOLDER ? ENOTDIR : 0;
}

static struct broker_stat status_of(const struct job *job, const struct place *place)
{
    if (is_device(place))
        return broker_stat_of_device(place->kind);
    bool is_posix = has_option(job, BROKER_POSIX), is_bare = place->folder.descriptor < 0;
    struct broker_stat stat =
        broker_stat_from(&place->status, is_posix && !is_bare ? &job->broker->owner : NULL);
    if (is_bare && !is_posix)
        stat.mode = S_IFDIR | 0111;
    return stat;
}

static int give_status(struct job *job)
{
    job->call->reply.kind = job->place.kind;
    job->call->reply.stat = status_of(job, &job->place);
    return 0;
}

static int give_file_system(struct job *job)
{
    const struct place *place = &job->place;
    struct statfs system = {.f_bsize = 4096, .f_frsize = 4096, .f_namelen = NAME_MAX};
    if (place->folder.descriptor >= 0 && is_on_handle(job)) {
        if (fstatfs(place->folder.descriptor, &system) != 0)
            return errno;
    } else if (place->folder.descriptor >= 0) {
        AUTO_CLOSE int file =
            openat(place->folder.descriptor, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (file < 0 || fstatfs(file, &system) != 0)
            return errno;
    }
    job->call->reply.file_system = (struct broker_file_system){
        .type = (uint32_t)system.f_type,
        .block_size = (uint64_t)system.f_bsize,
        .fragment_size = (uint64_t)system.f_frsize,
        .name_limit = (uint64_t)system.f_namelen,
        .flags = ST_NOSUID | (place->read_only || (system.f_flags & ST_RDONLY) ? ST_RDONLY : 0),
        .id = place->status.st_dev,
        .blocks = system.f_blocks,
        .free_blocks = system.f_bfree,
        .available_blocks = system.f_bavail,
        .files = system.f_files,
        .free_files = system.f_ffree,
    };
    return 0;
}

static int give_link_text(struct job *job)
{
    const struct place *place = &job->place;
    if (!S_ISLNK(place->status.st_mode))
        return EINVAL;
    char *text = job->call->text;
    ssize_t length = readlinkat(place->folder.descriptor, place->name, text, BROKER_PATH_SIZE - 1);
    if (length >= 0)
        text[length] = 0;
    return result_of(length);
}

static int check_access(struct job *job)
{
    const struct place *place = &job->place;
    int access = (int)(job->request->access & (R_OK | W_OK | X_OK));
    if (is_device(place))
        return access & X_OK ? EACCES : 0;
    if ((access & W_OK) && place->read_only)
        return EROFS;
    if (place->folder.descriptor < 0)
        return (access & R_OK) && !has_option(job, BROKER_POSIX) ? EACCES : 0;
    return result_of(
        faccessat(place->folder.descriptor, place->name, access, AT_EACCESS | AT_SYMLINK_NOFOLLOW));
}

// A link's permissions cannot change. Asking for those that it has only marks it as changed, which
// is what a cross-compiled gnulib does after each lchown.
static int keep_link_mode(const struct job *job)
{
    const struct place *place = &job->place;
    if (permissions_of(job) != (place->status.st_mode & 07777))
        return EOPNOTSUPP;
    return result_of(
        fchownat(place->folder.descriptor, place->name, (uid_t)-1, (gid_t)-1, AT_SYMLINK_NOFOLLOW));
}

static int change_mode(struct job *job)
{
    const struct place *place = &job->place;
    mode_t type = place->status.st_mode & S_IFMT;
    if (place->read_only)
        return EROFS;
    if (is_on_handle(job))
        return result_of(fchmod(place->folder.descriptor, permissions_of(job)));
    if (type == S_IFLNK)
        return keep_link_mode(job);
    if (type != S_IFREG && type != S_IFDIR && type != S_IFIFO)
        return EACCES;
    return result_of(
        fchmodat(place->folder.descriptor, place->name, permissions_of(job), AT_SYMLINK_NOFOLLOW));
}

static int set_times(const struct job *job, const struct timespec times[2])
{
    const struct place *place = &job->place;
    if (is_on_handle(job))
        return result_of(futimens(place->folder.descriptor, times));
    return result_of(utimensat(place->folder.descriptor, place->name, times, AT_SYMLINK_NOFOLLOW));
}

static bool is_far_off(struct timespec time)
{
    return time.tv_sec != (int32_t)time.tv_sec;
}

// Given a time that its file system cannot hold, Linux stores the nearest one and reports success.
static bool were_clamped(const struct job *job, const struct timespec times[2])
{
    struct stat now;
    if (!is_far_off(times[0]) && !is_far_off(times[1]))
        return false;
    if (fstatat(job->place.folder.descriptor, job->place.name, &now,
                AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0)
        return false;
    return (is_far_off(times[0]) && now.st_atime != times[0].tv_sec) ||
           (is_far_off(times[1]) && now.st_mtime != times[1].tv_sec);
}

static int change_times(struct job *job)
{
    const struct place *place = &job->place;
    if (place->read_only)
        return EROFS;
    struct timespec times[2];
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        struct broker_time time = job->request->times[index];
        if (time.nanoseconds == UTIME_NOW || time.nanoseconds == UTIME_OMIT)
            time.seconds = 0;
        times[index] = (struct timespec){(time_t)time.seconds, (long)time.nanoseconds};
        if (times[index].tv_sec != time.seconds) // time_t may have 32 bits
            return EOVERFLOW;
    }
    int error = set_times(job, times);
    if (error || !were_clamped(job, times))
        return error;
    set_times(job, (const struct timespec[]){place->status.st_atim, place->status.st_mtim});
    return EOVERFLOW;
}

static int release_handle(struct job *job)
{
    return handles_remove(&job->broker->handles, job->request->handle) ? 0 : EBADF;
}

// The sandbox's descriptor shares its status flags with ours.
static int set_append(struct job *job)
{
    if (job->place.kind != BROKER_FILE)
        return EISDIR;
    int flags = job->request->open_flags & BROKER_OPEN_APPEND ? O_APPEND : 0;
    return result_of(fcntl(job->place.folder.descriptor, F_SETFL, flags | O_NONBLOCK));
}

// Working out a path means reading every folder above it, so the last answer is tried first.
static int give_folder_path(struct job *job)
{
    if (job->place.kind != BROKER_FOLDER)
        return ENOTDIR;
    struct place guess;
    bool is_right = find_place(job, NULL, job->call->path, KEEP, &guess) == 0 && guess.exists &&
                    guess.links_followed == 0 && is_same_file(&guess.status, &job->place.status);
    place_release(&guess);
    if (!is_right)
        return position_name(job->broker->tree, &job->place.folder, job->call->text);
    snprintf(job->call->text, BROKER_PATH_SIZE, "%s", job->call->path);
    return 0;
}

// A granted folder shows what it holds on the host, and the grants inside it, but not the devices.
static bool is_missing_from_listing(const struct anchor *anchor)
{
    int parent = anchor->parent->folder;
    if (parent < 0)
        return true;
    return !anchor->is_for_devices &&
           fstatat(parent, anchor->name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) != 0;
}

static int give_entry(struct job *job, const char *name, const struct anchor *anchor)
{
    job->call->reply.stat = anchor->kind == BROKER_FOLDER
                                ? (struct broker_stat){.inode = anchor->inode, .mode = S_IFDIR}
                                : broker_stat_of_device(anchor->kind);
    snprintf(job->call->text, NAME_MAX + 1, "%s", name);
    return 0;
}

static int list_anchors(struct job *job)
{
    const struct anchor *folder = job->place.folder.anchor;
    uint32_t index = job->request->entry_index;
    if (job->place.folder.depth > 0)
        return ENOENT;
    if (folder->folder < 0) {
        if (index < 2)
            return index == 0 ? give_entry(job, ".", folder)
                              : give_entry(job, "..", folder->parent);
        index -= 2;
    }
    for (const struct anchor *child = folder->first_child; child; child = child->next_sibling)
        if (is_missing_from_listing(child) && index-- == 0)
            return give_entry(job, child->name, child);
    return ENOENT;
}

// The system call can read the mask only by changing it, which would disturb other threads.
static int give_umask(struct job *job)
{
    job->call->reply.umask = USUAL_UMASK;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "Umask:", 6) == 0)
            job->call->reply.umask = (uint32_t)strtoul(line + 6, NULL, 8);
    fclose(status);
    return 0;
}

static int change_terminal(struct job *job)
{
    return terminals_change(job->broker->terminals, job->request);
}

// What is found for an action before it runs.
enum object {
    NOTHING,
    PATH, // which must exist
    HANDLE,
    PATH_OR_HANDLE,
};

static const struct operation {
    int (*act)(struct job *job);
    enum object object;
} operations[BROKER_OPERATION_COUNT] = {
    [BROKER_OPEN] = {open_path, NOTHING},
    [BROKER_STAT] = {give_status, PATH_OR_HANDLE},
    [BROKER_STAT_FILE_SYSTEM] = {give_file_system, PATH_OR_HANDLE},
    [BROKER_ACCESS] = {check_access, PATH},
    [BROKER_CHANGE_MODE] = {change_mode, PATH_OR_HANDLE},
    [BROKER_CHANGE_TIMES] = {change_times, PATH_OR_HANDLE},
    [BROKER_READ_LINK] = {give_link_text, PATH},
    [BROKER_ENTER_FOLDER] = {enter_folder, PATH},
    [BROKER_MAKE_FOLDER] = {make_folder, NOTHING},
    [BROKER_MAKE_FIFO] = {make_fifo, NOTHING},
    [BROKER_MAKE_SYMLINK] = {make_symbolic_link, NOTHING},
    [BROKER_REMOVE_FOLDER] = {remove_folder, NOTHING},
    [BROKER_UNLINK] = {remove_name, NOTHING},
    [BROKER_LINK] = {add_link, PATH},
    [BROKER_RENAME] = {rename_place, NOTHING},
    [BROKER_RELEASE] = {release_handle, NOTHING},
    [BROKER_SET_APPEND] = {set_append, HANDLE},
    [BROKER_NAME_FOLDER] = {give_folder_path, HANDLE},
    [BROKER_LIST_ANCHORS] = {list_anchors, HANDLE},
    [BROKER_OPEN_TEMPORARY] = {open_temporary, NOTHING},
    [BROKER_MAKE_PIPE] = {make_pipe, NOTHING},
    [BROKER_MAKE_SOCKETS] = {make_sockets, NOTHING},
    [BROKER_GET_UMASK] = {give_umask, NOTHING},
    [BROKER_SET_TERMINAL] = {change_terminal, NOTHING},
};

static int find_object(struct job *job, enum object object)
{
    switch (object) {
    case PATH: return find_existing(job);
    case HANDLE: return stand_on_handle(job);
    case PATH_OR_HANDLE: return is_on_handle(job) ? stand_on_handle(job) : find_existing(job);
    default: return 0;
    }
}

static int act(struct job *job)
{
    if (job->request->operation >= BROKER_OPERATION_COUNT)
        return ENOSYS;
    const struct operation *operation = &operations[job->request->operation];
    int error = find_object(job, operation->object);
    return error ? error : operation->act(job);
}

// Whatever the guest could notice is let go before the reply is announced: a copy of a pipe's end,
// or of a file that it has locked. The rest of the tidying overlaps with the guest's work.
void broker_serve(struct broker *broker, struct broker_call *call, const struct delivery *delivery)
{
    struct job job = {broker, call, &call->request,
                      .handle = handles_hold(&broker->handles, call->request.handle)};
    call->reply = (struct broker_reply){.handle = BROKER_NO_HANDLE};
    call->text[0] = 0;
    // On NFS, a file that is still open cannot quite be removed. Opening need not wait for that.
    uint32_t finished = call->request.finished_handle;
    bool finishes_first = call->request.operation != BROKER_OPEN;
    if (finishes_first)
        handles_remove(&broker->handles, finished);
    call->reply.error = act(&job);
    if (call->reply.error)
        call->text[0] = 0;
    handle_release(job.handle);
    uint32_t descriptor_count = call->reply.descriptor_count;
    delivery->send_descriptors(delivery->context, call);
    for (uint32_t index = 0; index < descriptor_count && !job.opened; index++)
        close(call->descriptors[index]);
    handle_release(job.opened);

    delivery->announce(delivery->context, call);

    place_release(&job.place);
    if (!finishes_first)
        handles_remove(&broker->handles, finished);
}

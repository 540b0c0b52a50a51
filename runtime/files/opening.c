// Requests that give the sandbox a descriptor or a handle.
#include "runtime/files/job.h"

#include "base/common.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

static int native_open_flags(uint32_t flags)
{
    static const struct {
        uint32_t guest;
        int native;
    } meanings[] = {
        {BROKER_OPEN_CREATE, O_CREAT},      {BROKER_OPEN_EXCLUSIVE, O_EXCL},
        {BROKER_OPEN_TRUNCATE, O_TRUNC},    {BROKER_OPEN_APPEND, O_APPEND},
        {BROKER_OPEN_SYNC, O_SYNC},         {BROKER_OPEN_DIRECTORY, O_DIRECTORY},
        {BROKER_OPEN_NOFOLLOW, O_NOFOLLOW}, {BROKER_OPEN_PATH, O_PATH},
    };
    int native = (int)(flags & BROKER_OPEN_ACCESS_MASK);
    for (size_t index = 0; index < COUNT_OF(meanings); index++)
        if (flags & meanings[index].guest)
            native |= meanings[index].native;
    return native & O_PATH ? native & (O_PATH | O_DIRECTORY | O_NOFOLLOW) : native;
}

static bool creates_exclusively(int flags)
{
    return (flags & O_CREAT) && (flags & O_EXCL);
}

static enum last_link last_link_for(int flags)
{
    if (flags & O_CREAT)
        return flags & (O_EXCL | O_NOFOLLOW) ? KEEP : FOLLOW_UNLESS_SLASH;
    return flags & O_NOFOLLOW ? FOLLOW_BEFORE_SLASH : FOLLOW;
}

static int check_open(const struct job *job, int flags)
{
    const struct place *place = &job->place;
    bool is_folder = place->kind == BROKER_FOLDER;
    if ((flags & O_CREAT) && place->ends_in_slash && strcmp(place->name, ".") != 0)
        return EISDIR;
    if (!place->exists && !(flags & O_CREAT))
        return ENOENT;
    if (!place->exists)
        return place->read_only ? EROFS : 0;
    if (creates_exclusively(flags))
        return EEXIST;
    if (!is_folder && (place->ends_in_slash || (flags & O_DIRECTORY)))
        return ENOTDIR;
    if (is_folder && (flags & (O_ACCMODE | O_TRUNC | O_CREAT)))
        return EISDIR;
    if (is_folder || is_device(place) || (flags & O_PATH))
        return 0;
    if (S_ISLNK(place->status.st_mode))
        return ELOOP;
    // Merely opening a FIFO or a device has effects.
    if (S_ISFIFO(place->status.st_mode) && has_option(job, BROKER_POSIX))
        return EOPNOTSUPP;
    if (!S_ISREG(place->status.st_mode))
        return EACCES;
    return place->read_only && (flags & (O_ACCMODE | O_TRUNC)) ? EROFS : 0;
}

// In /proc, a regular file can be the host's own memory. The answer is kept for the next file of
// the same file system.
static bool is_in_proc(struct broker *broker, int descriptor, const struct stat *status)
{
    if (status->st_dev == broker->ordinary_device)
        return false;
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0 || system.f_type == PROC_SUPER_MAGIC)
        return true;
    if (major(status->st_dev) != 0) // other numbers are given out again after an unmount
        broker->ordinary_device = status->st_dev;
    return false;
}

// The entry may have been replaced since the walk saw it, so what has been opened is checked again.
static int open_checked(struct job *job, int flags, int *descriptor)
{
    struct place *place = &job->place;
    if (place->read_only)
        flags &= ~O_CREAT;
    if (!(flags & O_PATH))
        flags |= O_NONBLOCK | O_NOCTTY;
    AUTO_CLOSE int file = openat(place->folder.descriptor, place->name,
                                 flags | O_NOFOLLOW | O_CLOEXEC, permissions_of(job));
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode) ? !is_same_file(&status, &place->status)
                                : place->kind == BROKER_FOLDER)
        return ESTALE;
    bool is_harmless = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || (flags & O_PATH);
    if (!is_harmless || (!(flags & O_PATH) && is_in_proc(job->broker, file, &status)))
        return EACCES;
    *descriptor = take_descriptor(&file);
    return 0;
}

static void give_descriptor(struct job *job, int descriptor)
{
    job->call->descriptors[job->call->reply.descriptor_count++] = descriptor;
}

// Takes over the position. A file is of use even if there is no room for its handle.
static int give_opened(struct job *job, struct position position, bool shares_descriptor)
{
    bool is_folder = job->place.kind == BROKER_FOLDER;
    bool wants_handle = has_option(job, BROKER_KEEP_HANDLE) || !shares_descriptor;
    if (wants_handle)
        job->opened =
            handles_add(&job->broker->handles, position, is_folder, &job->call->reply.handle);
    if (wants_handle && !job->opened && (is_folder || !shares_descriptor)) {
        position_release(&position);
        return ENFILE;
    }
    if (shares_descriptor)
        give_descriptor(job, position.descriptor);
    return 0;
}

static bool has_listed_anchors(const struct job *job, const struct position *position)
{
    return has_option(job, BROKER_POSIX) && position->depth == 0 &&
           (position->descriptor < 0 || position->anchor->first_child);
}

static int open_found(struct job *job, int flags)
{
    struct place *place = &job->place;
    int error = check_open(job, flags);
    job->call->reply.kind = place->kind;
    if (error || is_device(place))
        return error;
    int descriptor = -1;
    if (place->folder.descriptor >= 0) {
        int64_t blocks = place->exists ? 0 : folder_blocks(job, place);
        error = open_checked(job, flags, &descriptor);
        if (!error && !place->exists)
            finish_new_name(job, place, blocks);
    } else if (!has_option(job, BROKER_POSIX) && !(flags & O_PATH)) {
        error = EACCES;
    }
    if (error)
        return error;
    struct position position = place_position(job->broker->tree, place, descriptor);
    if (has_listed_anchors(job, &position))
        job->call->reply.kind = BROKER_ANCHORED_FOLDER;
    return give_opened(job, position, descriptor >= 0 && !(flags & O_PATH));
}

int open_path(struct job *job)
{
    int flags = native_open_flags(job->request->open_flags);
    if ((flags & O_ACCMODE) == O_ACCMODE || ((flags & O_CREAT) && (flags & O_DIRECTORY)))
        return EINVAL;
    int error = find_place(job, job->handle, job->call->path, last_link_for(flags), &job->place);
    return error ? error : open_found(job, flags);
}

int enter_folder(struct job *job)
{
    const struct place *place = &job->place;
    if (place->kind != BROKER_FOLDER)
        return ENOTDIR;
    int folder = place->folder.descriptor;
    if (folder >= 0 && faccessat(folder, place->name, X_OK, AT_EACCESS | AT_SYMLINK_NOFOLLOW) != 0)
        return errno;
    return open_found(job, O_PATH | O_DIRECTORY);
}

int open_temporary(struct job *job)
{
    int file = open_temporary_file();
    if (file < 0)
        return errno;
    struct position position = {
        .descriptor = file, .owns_descriptor = true, .anchor = job->broker->tree->root, .depth = 1};
    return give_opened(job, position, true);
}

static int give_ends(struct job *job, int result, const int ends[2])
{
    if (result != 0)
        return errno;
    give_descriptor(job, ends[0]);
    give_descriptor(job, ends[1]);
    return 0;
}

int make_pipe(struct job *job)
{
    int ends[2];
    return give_ends(job, pipe2(ends, O_CLOEXEC | O_NONBLOCK), ends);
}

// The sandbox's filter has no call that could point these at any other address.
int make_sockets(struct job *job)
{
    uint32_t type = job->request->socket_type;
    if (type != SOCK_STREAM && type != SOCK_DGRAM && type != SOCK_SEQPACKET)
        return ESOCKTNOSUPPORT;
    int ends[2];
    int result = socketpair(AF_UNIX, (int)type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends);
    return give_ends(job, result, ends);
}

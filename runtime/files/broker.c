#include "runtime/files/broker.h"

#include "base/common.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>

#define PERMISSIONS 0777U // a guest sets no set-user-ID, set-group-ID or sticky bit

struct job {
    const struct view *view;
    const struct broker_request *request;
    struct place place; // of the first path
    struct broker_reply *reply;
    int *descriptor;
};

static int result_of(long returned)
{
    return returned < 0 ? errno : 0;
}

static bool is_file_or_folder(const struct stat *status)
{
    return S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);
}

static size_t length_without_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return length;
}

static int native_open_flags(uint32_t flags)
{
    return (int)(flags & BROKER_OPEN_ACCESS_MASK) | (flags & BROKER_OPEN_CREATE ? O_CREAT : 0) |
           (flags & BROKER_OPEN_EXCLUSIVE ? O_EXCL : 0) |
           (flags & BROKER_OPEN_TRUNCATE ? O_TRUNC : 0) |
           (flags & BROKER_OPEN_APPEND ? O_APPEND : 0) | (flags & BROKER_OPEN_SYNC ? O_SYNC : 0) |
           (flags & BROKER_OPEN_DIRECTORY ? O_DIRECTORY : 0);
}

static bool creates_exclusively(int flags)
{
    return (flags & O_CREAT) && (flags & O_EXCL);
}

static int check_open(const struct place *place, int flags)
{
    if ((flags & O_ACCMODE) == O_ACCMODE || ((flags & O_CREAT) && (flags & O_DIRECTORY)))
        return EINVAL;
    if ((flags & O_CREAT) && place->needs_folder)
        return EISDIR;
    if (!place->exists)
        return !(flags & O_CREAT) ? ENOENT : place->read_only ? EROFS : 0;
    if (creates_exclusively(flags))
        return EEXIST;
    if (S_ISLNK(place->status.st_mode))
        return ELOOP;
    // Merely opening a device or a FIFO has effects.
    if (place->folder < 0 || !is_file_or_folder(&place->status))
        return EACCES;
    return place->read_only && (flags & (O_ACCMODE | O_TRUNC)) ? EROFS : 0;
}

static int open_place(const struct job *job)
{
    const struct place *place = &job->place;
    int flags = native_open_flags(job->request->flags);
    int error = check_open(place, flags);
    if (error)
        return error;
    // The entry may have been replaced since it was checked.
    flags = (place->read_only ? flags & ~O_CREAT : flags) | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    AUTO_CLOSE int file =
        openat(place->folder, place->name, flags | O_CLOEXEC, job->request->mode & PERMISSIONS);
    struct stat status;
    struct statfs system;
    if (file < 0 || fstat(file, &status) != 0 || fstatfs(file, &system) != 0)
        return errno;
    // In /proc, a regular file can be the host's own memory.
    if (!is_file_or_folder(&status) || system.f_type == PROC_SUPER_MAGIC)
        return EACCES;
    *job->descriptor = take_descriptor(&file);
    return 0;
}

static int give_status(const struct job *job)
{
    job->reply->stat = broker_stat_from(&job->place.status);
    return 0;
}

static int give_folder_path(const struct job *job)
{
    if (!S_ISDIR(job->place.status.st_mode))
        return ENOTDIR;
    snprintf(job->reply->text, sizeof job->reply->text, "%s",
             job->place.path[0] ? job->place.path : "/");
    return 0;
}

static int give_link_text(const struct job *job)
{
    if (!S_ISLNK(job->place.status.st_mode))
        return EINVAL;
    return result_of(readlinkat(job->place.folder, job->place.name, job->reply->text,
                                sizeof job->reply->text - 1));
}

static int check_access(const struct job *job)
{
    int mode = (int)(job->request->mode & (R_OK | W_OK | X_OK));
    if ((mode & W_OK) && job->place.read_only)
        return EROFS;
    if (job->place.folder < 0)
        return mode & R_OK ? EACCES : 0;
    return result_of(
        faccessat(job->place.folder, job->place.name, mode, AT_EACCESS | AT_SYMLINK_NOFOLLOW));
}

static int make_folder(const struct job *job)
{
    return result_of(mkdirat(job->place.folder, job->place.name, job->request->mode & PERMISSIONS));
}

static int make_symbolic_link(const struct job *job)
{
    if (job->place.needs_folder)
        return ENOENT;
    return result_of(symlinkat(job->request->second_path, job->place.folder, job->place.name));
}

static int remove_place(const struct job *job)
{
    int flags = job->request->operation == BROKER_RMDIR ? AT_REMOVEDIR : 0;
    const char *path = job->request->path;
    size_t length = length_without_slashes(path);
    if (flags && length >= 3 && strncmp(path + length - 3, "/..", 3) == 0)
        return ENOTEMPTY;
    return result_of(unlinkat(job->place.folder, job->place.name, flags));
}

static int change_mode(const struct job *job)
{
    if (!is_file_or_folder(&job->place.status))
        return EACCES;
    return result_of(fchmodat(job->place.folder, job->place.name, job->request->mode & PERMISSIONS,
                              AT_SYMLINK_NOFOLLOW));
}

static int change_times(const struct job *job)
{
    struct timespec times[2];
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        struct broker_time time = job->request->times[index];
        times[index] = (struct timespec){(time_t)time.seconds, (long)time.nanoseconds};
        if (times[index].tv_sec != time.seconds) // ARMv7's time_t has 32 bits
            return EOVERFLOW;
    }
    return result_of(utimensat(job->place.folder, job->place.name,
                               job->request->flags == BROKER_TIMES_NOW ? NULL : times,
                               AT_SYMLINK_NOFOLLOW));
}

enum need {
    FOLLOWS = 1 << 0,       // a link in the last component is followed
    SLASH_FOLLOWS = 1 << 1, // but only if a slash comes after it
    PRESENT = 1 << 2,
    ABSENT = 1 << 3,
    WRITABLE = 1 << 4,
    MOVABLE = 1 << 5,
    CREATES = 1 << 6, // if it is absent
};

// As in Linux, a name that is to be made is looked for without the slashes after it.
static int walk_to(const struct view *view, const char *path, unsigned needs, struct place *place)
{
    size_t length = length_without_slashes(path);
    if (!path[length])
        return view_find(view, path, needs & FOLLOWS, place);
    if (!(needs & (ABSENT | CREATES)))
        return view_find(view, path, needs & (FOLLOWS | SLASH_FOLLOWS), place);
    char name[BROKER_PATH_SIZE];
    *(char *)mempcpy(name, path, length) = 0;
    int error = view_find(view, name, false, place);
    place->needs_folder = true;
    return error;
}

static int find(const struct view *view, const char *path, unsigned needs, struct place *place)
{
    int error = walk_to(view, path, needs, place);
    if (error)
        return error;
    if ((needs & PRESENT) && !place->exists)
        return ENOENT;
    if ((needs & ABSENT) && place->exists)
        return EEXIST;
    if ((needs & WRITABLE) && place->read_only)
        return EROFS;
    return (needs & MOVABLE) && place->is_pinned ? EBUSY : 0;
}

// The old name must be writable even for a link, or the new one would give a way to write it.
static int add_name(const struct job *job)
{
    bool moves = job->request->operation == BROKER_RENAME;
    const struct place *old = &job->place;
    struct place new;
    int error =
        find(job->view, job->request->second_path, WRITABLE | (moves ? MOVABLE : ABSENT), &new);
    if (!error && new.needs_folder && !(moves && S_ISDIR(old->status.st_mode)))
        error = moves ? ENOTDIR : ENOENT;
    if (!error)
        error = result_of(moves ? renameat(old->folder, old->name, new.folder, new.name)
                                : linkat(old->folder, old->name, new.folder, new.name, 0));
    place_release(&new);
    return error;
}

static const struct {
    int (*act)(const struct job *job);
    unsigned needs; // of the first path
} operations[] = {
    [BROKER_OPEN] = {open_place, 0}, // its flags decide
    [BROKER_STAT] = {give_status, FOLLOWS | PRESENT},
    [BROKER_LSTAT] = {give_status, SLASH_FOLLOWS | PRESENT},
    [BROKER_MKDIR] = {make_folder, ABSENT | WRITABLE},
    [BROKER_RMDIR] = {remove_place, PRESENT | WRITABLE | MOVABLE},
    [BROKER_UNLINK] = {remove_place, PRESENT | WRITABLE | MOVABLE},
    [BROKER_LINK] = {add_name, SLASH_FOLLOWS | PRESENT | WRITABLE},
    [BROKER_RENAME] = {add_name, PRESENT | WRITABLE | MOVABLE},
    [BROKER_SYMLINK] = {make_symbolic_link, ABSENT | WRITABLE},
    [BROKER_READLINK] = {give_link_text, SLASH_FOLLOWS | PRESENT},
    [BROKER_CHMOD] = {change_mode, FOLLOWS | PRESENT | WRITABLE},
    [BROKER_ACCESS] = {check_access, FOLLOWS | PRESENT},
    [BROKER_UTIMES] = {change_times, FOLLOWS | PRESENT | WRITABLE},
    [BROKER_FIND_FOLDER] = {give_folder_path, FOLLOWS | PRESENT},
};

static unsigned needs_of(const struct broker_request *request)
{
    if (request->operation != BROKER_OPEN)
        return operations[request->operation].needs;
    int flags = native_open_flags(request->flags);
    bool follows = !(request->flags & BROKER_OPEN_NOFOLLOW) && !creates_exclusively(flags);
    return (follows ? FOLLOWS : SLASH_FOLLOWS) | (flags & O_CREAT ? CREATES : 0U);
}

int broker_act(const struct view *view, const struct broker_request *request,
               struct broker_reply *reply, int *descriptor)
{
    if (request->operation >= COUNT_OF(operations) || !operations[request->operation].act)
        return ENOSYS;
    struct job job = {.view = view, .request = request, .reply = reply, .descriptor = descriptor};
    int error = find(view, request->path, needs_of(request), &job.place);
    if (!error)
        error = operations[request->operation].act(&job);
    place_release(&job.place);
    return error;
}

// The kernel's ".." cannot be trusted to stay inside a grant: while a guest holds a folder open,
// another process, perhaps another guest, may move that folder anywhere. So after each step up we
// prove that the folder we have reached is still beneath an anchor.
#include "runtime/files/position.h"

#include "base/common.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

struct position position_of_anchor(const struct tree *tree, const struct anchor *anchor)
{
    return (struct position){.descriptor = anchor->folder,
                             .read_only = anchor->read_only,
                             .needs_care = tree->has_nested_read_only_grant,
                             .anchor = anchor};
}

void position_release(struct position *position)
{
    if (position->owns_descriptor)
        close_descriptor(&position->descriptor);
    position->owns_descriptor = false;
}

void position_move(struct position *position, int descriptor)
{
    position_release(position);
    position->descriptor = descriptor;
    position->owns_descriptor = true;
}

int position_status(const struct position *position, struct stat *status)
{
    if (position->descriptor >= 0)
        return fstat(position->descriptor, status) == 0 ? 0 : errno;
    *status = (struct stat){.st_mode = S_IFDIR | 0555,
                            .st_nlink = 1,
                            .st_ino = position->anchor->inode,
                            .st_blksize = 4096};
    return 0;
}

// The usual case, in one system call: the folder is as far below its anchor as it was.
static bool has_kept_its_depth(const struct position *position)
{
    char path[PATH_MAX];
    if (position->depth > (sizeof path - 2) / 3)
        return false;
    char *end = path;
    for (uint32_t level = 0; level < position->depth; level++)
        end = mempcpy(end, "../", 3);
    memcpy(end, ".", 2);
    struct stat status;
    return fstatat(position->descriptor, path, &status, 0) == 0 &&
           anchor_is(position->anchor, &status);
}

// Climbs on the host until it meets an anchor of the position's own grant. If there is none, the
// folder has been moved, and belongs to the nearest anchor of any other grant.
static int find_anchor_again(const struct tree *tree, struct position *position)
{
    struct stat status;
    AUTO_CLOSE int folder = fcntl(position->descriptor, F_DUPFD_CLOEXEC, 0);
    if (folder < 0 || fstat(folder, &status) != 0)
        return errno;
    struct position found = *position;
    found.anchor = NULL;
    bool passed_read_only = false, is_home = false;
    for (uint32_t depth = 0; !is_home && !tree->is_closing; depth++) {
        bool is_read_only_grant = false;
        for (const struct anchor *anchor = tree->root; anchor && !is_home; anchor = anchor->next) {
            if (!anchor_is(anchor, &status))
                continue;
            is_home = anchor->grant == position->anchor->grant;
            if (is_home || !found.anchor) {
                found.anchor = anchor;
                found.depth = depth;
                found.read_only = anchor->read_only || passed_read_only;
            }
            is_read_only_grant |= anchor->grant == anchor && anchor->read_only;
        }
        passed_read_only |= is_read_only_grant;
        if (!is_home && !climb_on_host(&folder, &status))
            break;
    }
    if (!found.anchor)
        return ENOENT;
    *position = found;
    return 0;
}

int position_go_up(const struct tree *tree, struct position *position)
{
    if (position->depth == 0) {
        position_release(position);
        *position = position_of_anchor(tree, position->anchor->parent);
        return 0;
    }
    int parent = openat(position->descriptor, "..", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return errno;
    position_move(position, parent);
    position->depth--;
    if (!position->needs_care && has_kept_its_depth(position))
        return 0;
    return find_anchor_again(tree, position);
}

// Puts a slash and a name before the part of a path that has been built, from its end.
static int prepend_name(const char *path, char **start, const char *name)
{
    size_t length = strlen(name);
    if (length >= (size_t)(*start - path))
        return ENAMETOOLONG;
    *start -= length + 1;
    **start = '/';
    memcpy(*start + 1, name, length);
    return 0;
}

static bool is_entry_of(int parent, const struct dirent *entry, const struct stat *folder)
{
    if (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN)
        return false;
    struct stat status;
    return fstatat(parent, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           is_same_file(&status, folder);
}

// The listing of a mount point shows the inode of the folder that is hidden under it. So if the
// inode is not found, a second pass asks about every folder.
static int prepend_name_in(int parent, const struct stat *child, const char *path, char **start)
{
    AUTO_CLOSE int folder = openat(parent, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing)
        return errno;
    take_descriptor(&folder);
    int error = ENOENT;
    for (int pass = 0; pass < 2 && error == ENOENT; pass++, rewinddir(listing))
        for (const struct dirent *entry; error == ENOENT && (entry = readdir(listing));)
            if ((pass > 0 || entry->d_ino == child->st_ino) && is_entry_of(parent, entry, child))
                error = prepend_name(path, start, entry->d_name);
    closedir(listing);
    return error;
}

static int prepend_own_name(const struct tree *tree, struct position *position, const char *path,
                            char **start)
{
    if (position->depth == 0) {
        int error = prepend_name(path, start, position->anchor->name);
        return error ? error : position_go_up(tree, position);
    }
    struct stat status;
    int error = position_status(position, &status);
    if (!error)
        error = position_go_up(tree, position);
    return error ? error : prepend_name_in(position->descriptor, &status, path, start);
}

int position_name(const struct tree *tree, const struct position *position,
                  char path[BROKER_PATH_SIZE])
{
    char *end = path + BROKER_PATH_SIZE - 1, *start = end;
    *end = 0;
    struct position current = *position;
    current.owns_descriptor = false;
    int error = 0;
    while (!error && (current.depth > 0 || current.anchor != tree->root))
        error = prepend_own_name(tree, &current, path, &start);
    position_release(&current);
    if (start == end)
        *--start = '/';
    memmove(path, start, (size_t)(end - start) + 1);
    return error;
}

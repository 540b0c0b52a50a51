// Resolves a guest path, one name at a time. The kernel is never given "..", a slash or a link to
// follow: those are interpreted here, in the guest's own tree. That holds even while another
// process renames things, and it shows every folder on the way, so a read-only grant stays so when
// it lies inside a writable one.
#include "runtime/files/view.h"

#include "base/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define LINK_LIMIT 40
// ".." and links walk again from the root. This bounds the work that one path can cause.
#define STEP_LIMIT 8192

struct walk {
    const struct view *view;
    struct place *place;
    int entry; // what place->path names; -1 if that is bare or missing
    unsigned links;
    const char *rest; // the names that are left, in `pending`
    char pending[2 * PATH_MAX];
};

void place_release(struct place *place)
{
    close_descriptor(&place->folder);
}

// From here on the place is named as "." in itself.
static int stand_inside(struct walk *walk)
{
    struct place *place = walk->place;
    close_descriptor(&place->folder);
    place->name = ".";
    if (walk->entry < 0)
        return 0;
    place->folder = fcntl(walk->entry, F_DUPFD_CLOEXEC, 0);
    return place->folder < 0 ? errno : 0;
}

// Enters a grant or, if that is null, a bare folder.
static int enter(struct walk *walk, const struct grant *grant)
{
    struct place *place = walk->place;
    close_descriptor(&walk->entry);
    place->exists = place->is_pinned = true;
    place->read_only = !grant || grant->read_only;
    place->status = (struct stat){.st_mode = S_IFDIR | 0111, .st_nlink = 1, .st_ino = 1};
    if (grant && ((walk->entry = fcntl(grant->folder, F_DUPFD_CLOEXEC, 0)) < 0 ||
                  fstat(walk->entry, &place->status) != 0))
        return errno;
    return stand_inside(walk);
}

// Starts from the root, along `base`, `middle` and then what was left.
static int restart(struct walk *walk, const char *base, const char *middle)
{
    char path[sizeof walk->pending];
    if ((size_t)snprintf(path, sizeof path, "%s/%s%s", base, middle, walk->rest) >= sizeof path)
        return ENAMETOOLONG;
    walk->rest = memcpy(walk->pending, path, strlen(path) + 1);
    walk->place->path[0] = 0;
    return enter(walk, view_grant_at(walk->view, ""));
}

static void drop_last_name(char *path)
{
    *(strrchr(path, '/') ?: path) = 0;
}

static int follow_link(struct walk *walk)
{
    char target[PATH_MAX];
    ssize_t length = readlinkat(walk->entry, "", target, sizeof target - 1);
    if (length < 0)
        return errno;
    if (++walk->links > LINK_LIMIT)
        return ELOOP;
    target[length] = 0;
    drop_last_name(walk->place->path);
    return restart(walk, target[0] == '/' ? "" : walk->place->path, target);
}

// A granted folder may also be reached through another grant.
static void recognize_grants(const struct view *view, struct place *place)
{
    for (const struct grant *grant = view->grants; grant < view->grants + view->count; grant++) {
        if (grant->device == place->status.st_dev && grant->inode == place->status.st_ino) {
            place->is_pinned = true;
            place->read_only |= grant->read_only;
        }
    }
}

// The path already ends in the new name.
static int descend(struct walk *walk, bool follow)
{
    struct place *place = walk->place;
    const struct grant *grant = view_grant_at(walk->view, place->path);
    if (grant)
        return enter(walk, grant);
    close_descriptor(&place->folder);
    place->folder = take_descriptor(&walk->entry);
    if (place->folder >= 0) {
        walk->entry = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (walk->entry < 0 ? errno != ENOENT : fstat(walk->entry, &place->status) != 0)
            return errno;
    }
    place->exists = walk->entry >= 0;
    place->is_pinned = view_leads_through(walk->view, place->path);
    if (place->is_pinned && !(place->exists && S_ISDIR(place->status.st_mode)))
        return enter(walk, NULL);
    if (!place->exists)
        return 0;
    recognize_grants(walk->view, place);
    return follow && S_ISLNK(place->status.st_mode) ? follow_link(walk) : 0;
}

static int take_step(struct walk *walk, bool follow_last)
{
    struct place *place = walk->place;
    if (!place->exists)
        return ENOENT;
    if (!S_ISDIR(place->status.st_mode))
        return ENOTDIR;
    const char *name = walk->rest + strspn(walk->rest, "/");
    size_t length = strcspn(name, "/"), used = strlen(place->path);
    walk->rest = name + length;
    if (length == 1 && name[0] == '.')
        return stand_inside(walk);
    if (length == 2 && strncmp(name, "..", 2) == 0) {
        drop_last_name(place->path);
        return restart(walk, place->path, ".");
    }
    if (used + length + 2 > sizeof place->path)
        return ENAMETOOLONG;
    place->path[used] = '/';
    place->name = memcpy(place->path + used + 1, name, length);
    place->path[used + 1 + length] = 0;
    return descend(walk, follow_last || walk->rest[strspn(walk->rest, "/")]);
}

int view_find(const struct view *view, const char *path, bool follow_last, struct place *place)
{
    *place = (struct place){.folder = -1};
    struct walk walk = {.view = view, .place = place, .entry = -1, .rest = path};
    int error = restart(&walk, "", "");
    for (unsigned steps = 0; !error && walk.rest[strspn(walk.rest, "/")]; steps++)
        error = steps < STEP_LIMIT ? take_step(&walk, follow_last) : ELOOP;
    close_descriptor(&walk.entry);
    place->needs_folder = walk.rest[0] == '/';
    if (!error && place->needs_folder && place->exists && !S_ISDIR(place->status.st_mode))
        return ENOTDIR;
    return error;
}

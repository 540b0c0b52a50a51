// The kernel is never given ".." or a link to follow: those are interpreted here, in the guest's
// own tree, which holds even while another process renames things.
//
// A walk goes from folder to folder, and holds only the one that it stands in. Where the next name
// is an anchor's, it enters the anchor. Elsewhere it leaps: one openat2 call opens a whole run of
// plain names, and fails if any is a link. So a deep path costs about what it does natively. When a
// leap fails or would be unsafe, the walk goes on one name at a time.
#include "runtime/files/walk.h"

#include "base/common.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#define LINK_LIMIT 40
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

struct walk {
    const struct tree *tree;
    struct route route;
    struct place *place;
    const char *rest; // the names that are left
    char *spliced;    // holds them, once a link has been followed
    bool may_leap, has_arrived;
};

struct name {
    const char *text; // not zero-ended
    size_t length;
    bool is_last;
};

static struct name first_name(const char *path)
{
    struct name name = {.text = path + strspn(path, "/")};
    name.length = strcspn(name.text, "/");
    const char *after = name.text + name.length;
    name.is_last = after[strspn(after, "/")] == 0;
    return name;
}

static bool is_dots(struct name name, size_t count)
{
    return name.length == count && strncmp(name.text, "..", count) == 0;
}

void place_release(struct place *place)
{
    position_release(&place->folder);
}

static void enter_anchor(struct walk *walk, const struct anchor *anchor)
{
    position_release(&walk->place->folder);
    walk->place->folder = position_of_anchor(walk->tree, anchor);
}

// A mount may show a read-only grant again in a place where we do not expect it. So if there is
// such a grant, this fails with EXDEV at a mount point.
static int open_plain_names(const struct tree *tree, const struct position *from, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    if (tree->has_read_only_grant && !from->read_only)
        how.resolve |= RESOLVE_NO_XDEV;
    return (int)syscall(SYS_openat2, from->descriptor, path, &how, sizeof how);
}

// Returns whether it has moved. It stops before the last name, and before any "..".
static bool leap(struct walk *walk, struct name name)
{
    struct position *folder = &walk->place->folder;
    const char *start = name.text, *end = start;
    uint32_t levels = 0;
    for (; !name.is_last && !is_dots(name, 2); name = first_name(end)) {
        if (name.text + name.length - start >= PATH_MAX)
            break;
        end = name.text + name.length;
        if (!is_dots(name, 1))
            levels++;
    }
    char path[PATH_MAX];
    *(char *)mempcpy(path, start, (size_t)(end - start)) = 0;
    int descriptor = open_plain_names(walk->tree, folder, path);
    if (descriptor < 0) {
        bool may_cross_mount = errno != ELOOP && errno != ENOENT && errno != ENOTDIR;
        folder->needs_care |= may_cross_mount && walk->tree->has_read_only_grant;
        walk->may_leap = false;
        return false;
    }
    position_move(folder, descriptor);
    folder->depth += levels;
    walk->rest = end;
    return true;
}

// Goes on along the link that `place->name` names, and then along what was left.
static int follow_link(struct walk *walk)
{
    struct place *place = walk->place;
    char target[PATH_MAX];
    ssize_t length = readlinkat(place->folder.descriptor, place->name, target, sizeof target - 1);
    if (length < 0)
        return errno == EINVAL ? ENOTDIR : errno;
    if (++place->links_followed > LINK_LIMIT)
        return ELOOP;
    target[length] = 0;
    char *spliced;
    if (asprintf(&spliced, "%s%s", target, walk->rest) < 0)
        return ENOMEM;
    free(walk->spliced);
    walk->rest = walk->spliced = spliced;
    walk->may_leap = true;
    if (target[0] == '/')
        enter_anchor(walk, walk->tree->root);
    return 0;
}

// A granted folder may also be reached through another grant, and keeps its protection there.
static void recognize_grants(const struct tree *tree, const struct stat *status, bool *read_only,
                             bool *is_pinned)
{
    for (const struct anchor *anchor = tree->root; anchor; anchor = anchor->next) {
        if (anchor->grant == anchor && anchor_is(anchor, status)) {
            *read_only |= anchor->read_only;
            *is_pinned = true;
        }
    }
}

static int step_down(struct walk *walk)
{
    struct position *folder = &walk->place->folder;
    int descriptor = openat(folder->descriptor, walk->place->name, FOLDER_FLAGS);
    if (descriptor < 0)
        return errno == ENOTDIR ? follow_link(walk) : errno;
    position_move(folder, descriptor);
    folder->depth++;
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    recognize_grants(walk->tree, &status, &folder->read_only, &(bool){false});
    return 0;
}

static int arrive_in_folder(struct walk *walk)
{
    struct place *place = walk->place;
    walk->has_arrived = true;
    memcpy(place->name, ".", 2);
    place->exists = true;
    place->read_only = place->folder.read_only;
    place->is_pinned = place->folder.depth == 0;
    place->kind = place->is_pinned ? place->folder.anchor->kind : BROKER_FOLDER;
    return position_status(&place->folder, &place->status);
}

static bool follows_last_link(const struct walk *walk)
{
    switch (walk->route.last_link) {
    case FOLLOW: return true;
    case FOLLOW_BEFORE_SLASH: return walk->place->ends_in_slash;
    case FOLLOW_UNLESS_SLASH: return !walk->place->ends_in_slash;
    default: return false;
    }
}

static int arrive_at_name(struct walk *walk)
{
    struct place *place = walk->place;
    place->read_only = place->folder.read_only;
    if (place->folder.descriptor < 0) {
        walk->has_arrived = true;
        return 0;
    }
    if (fstatat(place->folder.descriptor, place->name, &place->status, AT_SYMLINK_NOFOLLOW) != 0) {
        walk->has_arrived = true;
        place->status = (struct stat){0};
        return errno == ENOENT ? 0 : errno;
    }
    if (S_ISLNK(place->status.st_mode) && follows_last_link(walk))
        return follow_link(walk);
    walk->has_arrived = place->exists = true;
    if (S_ISDIR(place->status.st_mode)) {
        place->kind = BROKER_FOLDER;
        recognize_grants(walk->tree, &place->status, &place->read_only, &place->is_pinned);
    }
    return 0;
}

static const struct anchor *anchor_named(const struct walk *walk, struct name name)
{
    const struct position *folder = &walk->place->folder;
    if (folder->depth > 0)
        return NULL;
    const struct anchor *anchor = anchor_child(folder->anchor, name.text, name.length);
    return anchor && (walk->route.sees_devices || !anchor->is_for_devices) ? anchor : NULL;
}

static int take_plain_name(struct walk *walk, struct name name)
{
    struct place *place = walk->place;
    if (name.length > NAME_MAX)
        return ENAMETOOLONG;
    *(char *)mempcpy(place->name, name.text, name.length) = 0;
    if (name.is_last)
        return arrive_at_name(walk);
    if (place->folder.descriptor < 0)
        return ENOENT;
    bool is_safe = place->folder.read_only || !place->folder.needs_care;
    if (walk->may_leap && is_safe && leap(walk, name))
        return 0;
    return step_down(walk);
}

static int take_step(struct walk *walk)
{
    struct place *place = walk->place;
    struct name name = first_name(walk->rest);
    walk->rest = name.text + name.length;
    if (name.length == 0)
        return arrive_in_folder(walk);
    if (place->folder.depth == 0 && place->folder.anchor->kind != BROKER_FOLDER)
        return ENOTDIR;
    place->ends_in_slash = name.is_last && walk->rest[0] == '/';
    place->ends_in_dot_dot = is_dots(name, 2);
    if (is_dots(name, 1))
        return 0;
    if (is_dots(name, 2))
        return position_go_up(walk->tree, &place->folder);
    const struct anchor *anchor = anchor_named(walk, name);
    if (!anchor)
        return take_plain_name(walk, name);
    enter_anchor(walk, anchor);
    return 0;
}

int walk(const struct tree *tree, struct route route, struct place *place)
{
    *place = (struct place){.folder = position_of_anchor(tree, tree->root)};
    if (route.path[0] == 0)
        return ENOENT;
    if (route.path[0] != '/') {
        if (!route.start)
            return EBADF;
        place->folder = *route.start;
        place->folder.owns_descriptor = false;
    }
    struct walk state = {tree, route, place, .rest = route.path, .may_leap = true};
    int error = 0;
    while (!error && !state.has_arrived)
        error = tree->is_closing ? ECANCELED : take_step(&state);
    free(state.spliced);
    return error;
}

struct position place_position(const struct tree *tree, const struct place *place, int descriptor)
{
    struct position position = place->folder;
    position.descriptor = descriptor;
    position.owns_descriptor = descriptor >= 0;
    position.read_only = place->read_only;
    if (strcmp(place->name, ".") == 0)
        return position;
    position.depth++;
    if (place->kind == BROKER_FOLDER && tree->has_read_only_grant && !position.needs_care) {
        AUTO_CLOSE int within_mount = open_plain_names(tree, &place->folder, place->name);
        position.needs_care = within_mount < 0;
    }
    return position;
}

#include "runtime/files/tree.h"

#include "base/common.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define BARE_INODE_BASE 100 // past those of the devices

static const struct {
    const char *path;
    enum broker_kind kind;
} devices[] = {
    {"/dev/null", BROKER_NULL},
    {"/dev/zero", BROKER_ZERO},
    {"/dev/full", BROKER_FULL},
    {"/dev/random", BROKER_RANDOM},
    {"/dev/urandom", BROKER_RANDOM},
    {"/dev/tty", BROKER_TERMINAL},
    {"/dev/stdin", BROKER_STANDARD_INPUT},
    {"/dev/stdout", BROKER_STANDARD_OUTPUT},
    {"/dev/stderr", BROKER_STANDARD_ERROR},
};

// Joins the two unless `path` is absolute, and removes ".", ".." and spare slashes. For free().
static char *normalize(const char *base, const char *path)
{
    char *joined;
    if (asprintf(&joined, "%s/%s", path[0] == '/' ? "" : base, path) < 0)
        return NULL;
    char *end = joined;
    for (const char *name = joined; *(name += strspn(name, "/"));) {
        size_t length = strcspn(name, "/");
        if (length == 2 && strncmp(name, "..", 2) == 0) {
            end = memrchr(joined, '/', (size_t)(end - joined)) ?: joined;
        } else if (length != 1 || name[0] != '.') {
            *end++ = '/';
            end = (char *)memmove(end, name, length) + length;
        }
        name += length;
    }
    if (end == joined)
        *end++ = '/';
    *end = 0;
    return joined;
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == 0);
}

// So that a relative path means the same to the guest as to the user who typed it.
static bool shares_working_folder(const pnacl_instance_options *options, const char *current)
{
    for (size_t index = 0; index < options->folder_count; index++) {
        const pnacl_folder *folder = &options->folders[index];
        if (folder->guest_path)
            continue;
        AUTO_FREE char *path = normalize(current, folder->host_path);
        if (folder->host_path[0] != '/' || (path && is_within(current, path)))
            return true;
    }
    return false;
}

struct anchor *anchor_child(const struct anchor *parent, const char *name, size_t length)
{
    for (struct anchor *child = parent->first_child; child; child = child->next_sibling)
        if (strncmp(child->name, name, length) == 0 && child->name[length] == 0)
            return child;
    return NULL;
}

// With no parent, it makes the root.
static struct anchor *new_anchor(struct tree *tree, struct anchor *parent, const char *name,
                                 size_t length)
{
    struct anchor *anchor = calloc(1, sizeof *anchor + length + 1);
    if (!anchor)
        return NULL;
    memcpy(anchor->name, name, length);
    anchor->kind = BROKER_FOLDER;
    anchor->folder = -1;
    anchor->read_only = true;
    if (parent) {
        anchor->parent = parent;
        anchor->next_sibling = parent->first_child;
        parent->first_child = tree->last->next = anchor;
    } else {
        anchor->parent = tree->root = anchor;
    }
    tree->last = anchor;
    return anchor;
}

// Finds or makes the anchor at a normal path. Null if there is no memory, or no path.
static struct anchor *anchor_at(struct tree *tree, const char *path)
{
    struct anchor *anchor = path ? tree->root : NULL;
    for (size_t length; anchor && *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        anchor = anchor_child(anchor, path, length) ?: new_anchor(tree, anchor, path, length);
    }
    return anchor;
}

static void attach(struct anchor *anchor, int folder, const struct stat *status)
{
    anchor->folder = folder;
    anchor->device = status->st_dev;
    anchor->inode = status->st_ino;
}

static bool add_grant(struct tree *tree, const char *host_path, const char *guest_path,
                      bool read_only, struct failure *failure)
{
    struct stat status;
    AUTO_CLOSE int folder = open(host_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || fstat(folder, &status) != 0) {
        failure->kind = errno == EMFILE ? PNACL_ERROR_SYSTEM : PNACL_ERROR_USAGE;
        return FAIL_ERRNO(&failure->error, "cannot grant the folder '%s'", host_path);
    }
    struct anchor *anchor = anchor_at(tree, guest_path);
    if (!anchor)
        return FAIL_ERRNO(&failure->error, "cannot grant a folder");
    if (anchor->grant && (anchor->read_only != read_only || !anchor_is(anchor, &status)))
        return MISUSE(failure, "two different grants have the guest path '%s'", guest_path);
    if (!anchor->grant)
        attach(anchor, take_descriptor(&folder), &status);
    anchor->grant = anchor;
    anchor->read_only = read_only;
    tree->has_read_only_grant |= read_only;
    return true;
}

// POSIX's shared memory and named semaphores are files in /dev/shm.
static bool add_private_folders(struct tree *tree, struct failure *failure)
{
    static const char *const guest_paths[] = {"/tmp", "/dev/shm"};
    if (!private_folder_make(&tree->private_folder, &failure->error))
        return false;
    for (size_t index = 0; index < COUNT_OF(guest_paths); index++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", tree->private_folder.path,
                 basename(guest_paths[index]));
        if (mkdir(path, 0700) != 0)
            return FAIL_ERRNO(&failure->error, "cannot make the folder %s", path);
        if (!add_grant(tree, path, guest_paths[index], false, failure))
            return false;
    }
    return true;
}

// This comes after all other anchors are made. Those keep their places.
static bool add_devices(struct tree *tree)
{
    const struct anchor *last_other = tree->last;
    for (size_t index = 0; index < COUNT_OF(devices); index++) {
        const struct anchor *last_before = tree->last;
        struct anchor *anchor = anchor_at(tree, devices[index].path);
        if (!anchor)
            return false;
        if (tree->last != last_before)
            anchor->kind = devices[index].kind;
    }
    for (struct anchor *anchor = last_other->next; anchor; anchor = anchor->next)
        anchor->is_for_devices = true;
    return true;
}

static bool is_read_only_grant(const struct tree *tree, const struct stat *status)
{
    for (const struct anchor *anchor = tree->root; anchor; anchor = anchor->next)
        if (anchor->grant == anchor && anchor->read_only && anchor_is(anchor, status))
            return true;
    return false;
}

// An anchor inside a grant is the grant's own folder of that name, or bare if there is none.
static void attach_inside_grant(const struct tree *tree, struct anchor *anchor)
{
    const struct anchor *parent = anchor->parent;
    if (parent->folder < 0 || anchor->kind != BROKER_FOLDER)
        return;
    struct stat status;
    AUTO_CLOSE int folder =
        openat(parent->folder, anchor->name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || fstat(folder, &status) != 0)
        return;
    attach(anchor, take_descriptor(&folder), &status);
    anchor->grant = parent->grant;
    anchor->read_only = parent->read_only || is_read_only_grant(tree, &status);
}

bool climb_on_host(int *folder, struct stat *status)
{
    struct stat child = *status;
    int parent = openat(*folder, "..", O_PATH | O_DIRECTORY | O_CLOEXEC);
    close_descriptor(folder);
    *folder = parent;
    if (parent < 0 || fstat(parent, status) != 0)
        return false;
    errno = 0;
    return !is_same_file(&child, status);
}

static bool may_lie_in_writable_grant(const struct tree *tree, const struct anchor *grant)
{
    struct stat status = {.st_dev = grant->device, .st_ino = grant->inode};
    AUTO_CLOSE int folder = fcntl(grant->folder, F_DUPFD_CLOEXEC, 0);
    do {
        for (const struct anchor *other = tree->root; other; other = other->next)
            if (!other->read_only && anchor_is(other, &status))
                return true;
    } while (climb_on_host(&folder, &status));
    return errno != 0;
}

static void complete_anchors(struct tree *tree)
{
    ino_t bare_inode = BARE_INODE_BASE;
    bool has_writable_grant = false;
    for (struct anchor *anchor = tree->root; anchor; anchor = anchor->next) {
        if (!anchor->grant)
            attach_inside_grant(tree, anchor);
        if (!anchor->grant)
            anchor->inode = bare_inode++;
        has_writable_grant |= !anchor->read_only;
    }
    for (struct anchor *anchor = tree->root; anchor && has_writable_grant; anchor = anchor->next)
        if (anchor->grant == anchor && anchor->read_only && may_lie_in_writable_grant(tree, anchor))
            tree->has_nested_read_only_grant = true;
}

bool tree_open(struct tree *tree, const pnacl_instance_options *options, struct failure *failure)
{
    for (size_t index = 0; index < options->folder_count; index++)
        if (!options->folders || !options->folders[index].host_path)
            return MISUSE(failure, "folder %zu has no host path", index);
    char found[PATH_MAX];
    const char *current = options->folder_count && getcwd(found, sizeof found) ? found : "/";
    const char *working_folder = options->working_folder;
    if (!working_folder)
        working_folder = shares_working_folder(options, current) ? current : "/";
    tree->first_folder_path = normalize("", working_folder);
    if (new_anchor(tree, NULL, "", 0))
        tree->first_folder = anchor_at(tree, tree->first_folder_path);
    if (!tree->first_folder)
        return FAIL_ERRNO(&failure->error, "cannot grant folders");

    for (size_t index = 0; index < options->folder_count; index++) {
        const pnacl_folder *folder = &options->folders[index];
        AUTO_FREE char *guest_path = folder->guest_path
                                         ? normalize(tree->first_folder_path, folder->guest_path)
                                         : normalize(current, folder->host_path);
        if (!add_grant(tree, folder->host_path, guest_path, folder->read_only, failure))
            return false;
    }
    if ((options->extras & PNACL_PRIVATE_TMP) && !add_private_folders(tree, failure))
        return false;
    if (!add_devices(tree))
        return FAIL_ERRNO(&failure->error, "cannot grant the devices");
    complete_anchors(tree);
    return true;
}

void tree_close(struct tree *tree)
{
    for (struct anchor *anchor = tree->root, *next; anchor; anchor = next) {
        next = anchor->next;
        close_descriptor(&anchor->folder);
        free(anchor);
    }
    free(tree->first_folder_path);
    private_folder_remove(&tree->private_folder);
    *tree = (struct tree){0};
}

bool tree_has_root_grant(const struct tree *tree)
{
    return tree->root->grant != NULL;
}

// The tree that a guest sees: the granted folders, and bare folders that lead to them.
#pragma once

#include "runtime/api.h"

#include <limits.h>
#include <sys/stat.h>

// Guest paths here are absolute and normal, and the root is the empty string.
struct grant {
    char *path;
    int folder;
    bool read_only;
    dev_t device;
    ino_t inode;
};

struct view {
    struct grant *grants;
    size_t count;
    char *working_folder;
};

// The view starts as zeros. Whether or not this succeeds, view_close must follow.
bool view_open(struct view *view, const pnacl_instance_options *options, struct failure *failure);
void view_close(struct view *view);

// Null if no folder is granted at exactly this path.
const struct grant *view_grant_at(const struct view *view, const char *path);

// Whether a grant or the first working folder is at this path or beneath it.
bool view_leads_through(const struct view *view, const char *path);

// Where a guest path leads. Acting on `name` in `folder`, without following a link, cannot reach
// outside the grants.
struct place {
    int folder; // -1 outside the grants
    const char *name;
    bool exists;
    bool read_only;
    bool is_pinned;    // a grant depends on it, so it must not be moved or removed
    bool needs_folder; // the path ends in a slash
    struct stat status;
    char path[PATH_MAX];
};

// Only the last component may be missing. Returns 0 or an errno; place_release must follow both.
int view_find(const struct view *view, const char *path, bool follow_last, struct place *place);
void place_release(struct place *place);

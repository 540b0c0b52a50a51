// Resolves a guest's path.
#pragma once

#include "runtime/files/position.h"

#include <limits.h>

// Where a path leads. Acting on `name` in `folder`, without following a link, cannot reach outside
// the grants.
struct place {
    struct position folder;
    char name[NAME_MAX + 2]; // "." if the place is that folder itself
    bool exists;
    bool read_only;
    bool is_pinned; // an anchor depends on it, so it must not be moved or removed
    bool ends_in_slash, ends_in_dot_dot;
    unsigned links_followed;
    enum broker_kind kind; // BROKER_FILE for all that is neither a folder nor a device
    struct stat status;
};

// What to do with a symbolic link at the end of a path.
enum last_link {
    FOLLOW,
    FOLLOW_BEFORE_SLASH, // as lstat does
    FOLLOW_UNLESS_SLASH, // as open does when it may create the file
    KEEP,                // as rename does
};

struct route {
    const struct position *start; // of a relative path
    const char *path;
    enum last_link last_link;
    bool sees_devices;
};

// Only the last name may be missing. Returns 0 or an errno; place_release must follow both.
int walk(const struct tree *tree, struct route route, struct place *place);
void place_release(struct place *place);

// The position of the place itself, once it has been opened as this descriptor.
struct position place_position(const struct tree *tree, const struct place *place, int descriptor);

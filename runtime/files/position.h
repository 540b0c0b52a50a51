// Where an open file or folder is in a guest's tree, and the way up from a folder.
#pragma once

#include "runtime/files/tree.h"

struct position {
    int descriptor; // -1 at a bare anchor
    bool owns_descriptor;
    bool read_only;
    // A read-only grant may lie somewhere below, so each folder on the way must be looked at.
    bool needs_care;
    const struct anchor *anchor; // the nearest at or above it
    // How far below the anchor it was when last seen. Only 0 is sure: that is the anchor itself.
    uint32_t depth;
};

struct position position_of_anchor(const struct tree *tree, const struct anchor *anchor);
void position_release(struct position *position);

// Moves to a descriptor, which the position takes over.
void position_move(struct position *position, int descriptor);

// The rest return 0 or an errno.

int position_status(const struct position *position, struct stat *status);

// Moves from a folder to its parent in the guest's tree. Gives ENOENT if somebody has moved the
// folder out of all grants.
int position_go_up(const struct tree *tree, struct position *position);

// Gives a folder's present guest path.
int position_name(const struct tree *tree, const struct position *position,
                  char path[BROKER_PATH_SIZE]);

// The tree of files that a guest sees. It is held together by anchors, which are like mount points:
// one for each granted folder, each device and the first working folder, and one for each folder on
// the way to those. An anchor that lies in no grant is bare: it holds nothing but other anchors.
//
// A tree does not change once it is open, so any thread may read it.
#pragma once

#include "protocol/broker.h"
#include "runtime/api.h"
#include "runtime/files/private_folder.h"

#include <sys/stat.h>

struct anchor {
    struct anchor *parent; // the root is its own
    struct anchor *first_child, *next_sibling;
    struct anchor *next;        // in the whole tree, where a parent comes before its children
    const struct anchor *grant; // the one that it lies in, perhaps itself; null if it is bare
    enum broker_kind kind;      // BROKER_FOLDER, or a device
    int folder;                 // -1 if it is bare
    bool read_only;
    bool is_for_devices; // only BROKER_POSIX sees it
    dev_t device;
    ino_t inode;
    char name[];
};

struct tree {
    struct anchor *root, *last;
    const struct anchor *first_folder;
    char *first_folder_path;
    bool has_read_only_grant;
    bool has_nested_read_only_grant; // on the host, one of them lies inside a writable grant
    struct private_folder private_folder;
    _Atomic bool is_closing; // tells long walks to give up
};

// The tree starts as zeros. Whether or not this succeeds, tree_close must follow.
bool tree_open(struct tree *tree, const pnacl_instance_options *options, struct failure *failure);
void tree_close(struct tree *tree);

bool tree_has_root_grant(const struct tree *tree);

// Null if there is none. The name need not be zero-ended.
struct anchor *anchor_child(const struct anchor *parent, const char *name, size_t length);

static inline bool anchor_is(const struct anchor *anchor, const struct stat *status)
{
    return anchor->folder >= 0 && anchor->device == status->st_dev &&
           anchor->inode == status->st_ino;
}

static inline bool is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

// Replaces a descriptor of a folder, and its status, with those of its parent on the host. Returns
// false at the host's root, or with errno set if the parent cannot be reached.
bool climb_on_host(int *folder, struct stat *status);

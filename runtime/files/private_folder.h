// Temporary storage on the host, under $TMPDIR or else /tmp, that only one guest sees.
#pragma once

#include "base/error.h"

// It starts as zeros, which stand for no folder.
struct private_folder {
    char *path;
};

bool private_folder_make(struct private_folder *folder, struct error *error);

// Removes it with all that a guest has left in it, at any depth and with any permissions.
void private_folder_remove(struct private_folder *folder);

// Opens a new file that has no name. Returns -1 with errno set.
int open_temporary_file(void);

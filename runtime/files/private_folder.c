#include "runtime/files/private_folder.h"

#include "base/common.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *temporary_root(void)
{
    const char *chosen = secure_getenv("TMPDIR");
    return chosen && chosen[0] == '/' ? chosen : "/tmp";
}

// For mkdtemp or mkostemp, and then free(). Null if there is no memory.
static char *new_template(void)
{
    char *path;
    return asprintf(&path, "%s/pnacl-XXXXXX", temporary_root()) < 0 ? NULL : path;
}

bool private_folder_make(struct private_folder *folder, struct error *error)
{
    AUTO_FREE char *path = new_template();
    if (!path || !mkdtemp(path))
        return FAIL_ERRNO(error, "cannot make a temporary folder in %s", temporary_root());
    folder->path = path;
    path = NULL;
    return true;
}

int open_temporary_file(void)
{
    AUTO_FREE char *path = new_template();
    int file = path ? mkostemp(path, O_CLOEXEC) : -1;
    if (file >= 0)
        unlink(path);
    return file;
}

// Gives the descriptor too, which belongs to the listing.
static DIR *open_listing(int parent, const char *name, int *folder)
{
    *folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = *folder < 0 ? NULL : fdopendir(*folder);
    if (!listing)
        close_descriptor(folder);
    return listing;
}

// Removes the files in a folder of `top`, and moves its folders up into `top` under new numbers.
static void empty_into(int top, const char *name, uint64_t *last_number)
{
    int folder;
    DIR *listing = open_listing(top, name, &folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (unlinkat(folder, entry->d_name, 0) == 0 || errno != EISDIR)
            continue;
        char number[24];
        snprintf(number, sizeof number, "%llu", (unsigned long long)++*last_number);
        fchmodat(folder, entry->d_name, 0700, AT_SYMLINK_NOFOLLOW);
        renameat(folder, entry->d_name, top, number);
    }
    closedir(listing);
}

// A guest can nest folders deeper than a path, a stack or the descriptors allow one to descend. So
// this flattens the tree instead: it only ever empties a folder that is directly in the top one.
static void remove_tree(const char *path)
{
    int top;
    DIR *listing = open_listing(AT_FDCWD, path, &top);
    if (!listing)
        return;
    uint64_t last_number = 0;
    for (bool has_progress = true; has_progress; rewinddir(listing)) {
        has_progress = false;
        for (const struct dirent *entry; (entry = readdir(listing));) {
            if (entry->d_name[0] == '.')
                continue;
            fchmodat(top, entry->d_name, 0700, AT_SYMLINK_NOFOLLOW);
            empty_into(top, entry->d_name, &last_number);
            has_progress |= unlinkat(top, entry->d_name, AT_REMOVEDIR) == 0;
        }
    }
    closedir(listing);
    rmdir(path);
}

void private_folder_remove(struct private_folder *folder)
{
    if (folder->path)
        remove_tree(folder->path);
    free(folder->path);
    folder->path = NULL;
}

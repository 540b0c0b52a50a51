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

static DIR *open_listing(int parent, const char *name)
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing)
        close_descriptor(&folder);
    return listing;
}

// Removes the files in a folder of `top`, and moves its folders up into `top` under new numbers.
static void empty_into(int top, const char *name, uint64_t *last_number)
{
    DIR *listing = open_listing(top, name);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (unlinkat(dirfd(listing), entry->d_name, 0) == 0 || errno != EISDIR)
            continue;
        char number[24];
        snprintf(number, sizeof number, "%llu", (unsigned long long)++*last_number);
        fchmodat(dirfd(listing), entry->d_name, 0700, AT_SYMLINK_NOFOLLOW);
        renameat(dirfd(listing), entry->d_name, top, number);
    }
    closedir(listing);
}

// A guest can nest folders deeper than a path, a stack or the descriptors allow one to descend. So
// this flattens the tree instead: it only ever empties a folder that is directly in the top one.
void private_folder_remove(struct private_folder *folder)
{
    DIR *top = folder->path ? open_listing(AT_FDCWD, folder->path) : NULL;
    uint64_t last_number = 0;
    for (bool has_progress = top != NULL; has_progress; rewinddir(top)) {
        has_progress = false;
        for (const struct dirent *entry; (entry = readdir(top));) {
            if (entry->d_name[0] == '.')
                continue;
            fchmodat(dirfd(top), entry->d_name, 0700, AT_SYMLINK_NOFOLLOW);
            empty_into(dirfd(top), entry->d_name, &last_number);
            has_progress |= unlinkat(dirfd(top), entry->d_name, AT_REMOVEDIR) == 0;
        }
    }
    if (top) {
        closedir(top);
        rmdir(folder->path);
    }
    free(folder->path);
    folder->path = NULL;
}

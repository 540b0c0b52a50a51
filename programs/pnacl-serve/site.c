#include "programs/pnacl-serve/site.h"

#include "base/file.h"
#include "base/memory.h"
#include "protocol/page.h"

#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool site_open(struct site *site, const char *path, struct error *error)
{
    *site = (struct site){.folder = realpath(path, NULL)};
    struct stat status;
    if (!site->folder || stat(site->folder, &status) != 0 || access(site->folder, R_OK) != 0)
        return FAIL_ERRNO(error, "cannot serve %s", path);
    if (S_ISREG(status.st_mode)) {
        char *slash = strrchr(site->folder, '/');
        site->file = allocate_text("%s", slash + 1);
        *slash = 0;
    } else if (!S_ISDIR(status.st_mode)) {
        return FAIL(error, "cannot serve %s: it is neither a folder nor a file", path);
    }
    if (strlen(site->folder) <= 1)
        return FAIL(error, "will not serve the root folder; put the site in a folder of its own");
    site->hash = XXH64(site->folder, strlen(site->folder), 0);
    snprintf(site->id, sizeof site->id, "%016" PRIx64, site->hash);
    return true;
}

// A name that starts with a dot is hidden. Such files, as in .git, were never part of a site.
static bool is_visible(const struct site *site, const char *real_path)
{
    size_t length = strlen(site->folder);
    if (strncmp(real_path, site->folder, length) != 0)
        return false;
    const char *rest = real_path + length;
    return rest[0] == 0 || (rest[0] == '/' && !strstr(rest, "/."));
}

// The file is found first, with no effect on it, and is then asked where it is. So a link that
// changes meanwhile gains nothing.
int site_open_file(const struct site *site, const char *path, struct stat *status)
{
    if (path[0] != '/' || strstr(path, "/."))
        return -1;
    AUTO_FREE char *whole = allocate_text("%s%s", site->folder, path);
    AUTO_CLOSE int found = open(whole, O_PATH | O_CLOEXEC);
    if (found < 0 || fstat(found, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
        return -1;
    AUTO_FREE char *link = allocate_text("/proc/self/fd/%d", found);
    char real_path[PATH_MAX + 1] = "";
    ssize_t length = readlink(link, real_path, PATH_MAX);
    if (length <= 0 || length == PATH_MAX || !is_visible(site, real_path))
        return -1;
    return open(link, O_RDONLY | O_CLOEXEC);
}

// Storage

// It never follows a link, which a module could have made.
static FTS *start_walk(char *folder)
{
    return fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

uint64_t site_storage_size(const struct site *site)
{
    FTS *walk = start_walk(site->storage);
    if (!walk)
        return 0;
    uint64_t size = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS)
            size += (uint64_t)entry->fts_statp->st_blocks * S_BLKSIZE;
    fts_close(walk);
    return size;
}

static void empty_folder(char *folder)
{
    FTS *walk = start_walk(folder);
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_level > 0 && entry->fts_info != FTS_D)
            remove(entry->fts_path);
    fts_close(walk);
}

static char *usual_storage(const struct site *site)
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    AUTO_FREE char *name = allocate_text("pnacl/sites/%.64s-%s", basename(site->folder), site->id);
    if (data && data[0] == '/')
        return allocate_text("%s/%s", data, name);
    return home && home[0] ? allocate_text("%s/.local/share/%s", home, name) : NULL;
}

// The path need not exist yet, so this asks about the nearest folder above it that does.
static bool would_be_visible(const struct site *site, const char *path)
{
    AUTO_FREE char *above = allocate_text("%s%s", path[0] == '/' ? "" : "./", path);
    size_t length = strlen(above);
    AUTO_FREE char *real_path = NULL;
    for (char *slash; !(real_path = realpath(above, NULL)) && (slash = strrchr(above, '/'));)
        *slash = 0;
    const char *next_name = strlen(above) < length ? above + strlen(above) + 1 : "";
    bool is_hidden = next_name[0] == '.' && strcmp(next_name, "..") != 0;
    return real_path && is_visible(site, real_path) && !is_hidden;
}

static bool make_part(const char *part, struct error *error)
{
    make_folders(part, strlen(part), 0700);
    if (access(part, W_OK | X_OK) != 0)
        return FAIL_ERRNO(error, "cannot keep files in %s (--storage chooses a folder)", part);
    return true;
}

bool site_open_storage(struct site *site, const char *storage_or_null, struct error *error)
{
    site->storage = storage_or_null ? allocate_text("%s", storage_or_null) : usual_storage(site);
    if (!site->storage)
        return FAIL(error, "HOME is not set, so give a folder for the site's files with --storage");
    AUTO_FREE char *persistent = allocate_text("%s" PAGE_PERSISTENT_FOLDER, site->storage);
    AUTO_FREE char *temporary = allocate_text("%s" PAGE_TEMPORARY_FOLDER, site->storage);
    if (would_be_visible(site, persistent) || would_be_visible(site, temporary))
        return FAIL(error, "the storage, %s, is inside the site; give --storage another folder",
                    site->storage);
    if (strncmp(site->folder, temporary, strlen(temporary)) == 0)
        return FAIL(error, "the site is inside its own storage; give --storage another folder");
    if (!make_part(persistent, error) || !make_part(temporary, error))
        return false;
    empty_folder(temporary);
    return true;
}

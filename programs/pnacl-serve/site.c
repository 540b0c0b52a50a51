#include "programs/pnacl-serve/site.h"

#include "base/file.h"
#include "base/memory.h"
#include "protocol/page.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Whether the real path is that of the folder, or of something beneath it.
static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == 0 || path[length] == '/');
}

bool site_holds_home(const struct site *site)
{
    const char *home = getenv("HOME");
    AUTO_FREE char *real_home = home ? realpath(home, NULL) : NULL;
    return real_home && is_within(real_home, site->folder);
}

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
    return is_within(real_path, site->folder) && !strstr(real_path + strlen(site->folder), "/.");
}

// The file is found first, with no effect on it, and is then asked where it is. So a link that
// changes meanwhile gains nothing.
static int open_exactly(const struct site *site, const char *path, struct stat *status)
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

// Gives the name the case that it has in the folder. One that is spelt exactly so comes first.
static void respell_name(const struct site *site, const char *folder_path, char *name,
                         size_t length)
{
    struct stat status;
    AUTO_CLOSE int folder = open_exactly(site, folder_path, &status);
    struct dirent **entries = NULL;
    int count = folder < 0 ? 0 : scandirat(folder, ".", &entries, NULL, alphasort);
    AUTO_FREE char *wanted = allocate_text("%.*s", (int)length, name);
    bool is_exact = false;
    for (int index = 0; index < count; index++) {
        AUTO_FREE struct dirent *entry = entries[index];
        if (!is_exact && strcasecmp(entry->d_name, wanted) == 0) {
            memcpy(name, entry->d_name, length);
            is_exact = strcmp(entry->d_name, wanted) == 0;
        }
    }
    free(entries);
}

// Many a site was made on Windows or macOS, where the case of a name does not matter.
static int open_in_any_case(const struct site *site, const char *path, struct stat *status)
{
    int file = open_exactly(site, path, status);
    if (file >= 0)
        return file;
    AUTO_FREE char *spelt = allocate_text("%s", path);
    for (char *name = spelt; *(name += strspn(name, "/")); name += strcspn(name, "/")) {
        AUTO_FREE char *folder_path = allocate_text("%.*s", (int)(name - spelt), spelt);
        respell_name(site, folder_path, name, strcspn(name, "/"));
    }
    return open_exactly(site, spelt, status);
}

// A project's pages were often at /PROJECT/ on their host, and say so in their URLs.
int site_find_file(const struct site *site, const char *path, struct stat *status)
{
    int file = open_in_any_case(site, path, status);
    const char *own_name = strrchr(site->folder, '/');
    size_t length = strlen(own_name);
    if (file >= 0 || strncmp(path, own_name, length) != 0)
        return file;
    return open_in_any_case(site, path + length, status);
}

// Storage

// It follows no link inside the part, since a module could have made that.
static uint64_t size_of_part(const struct site *site, const char *part)
{
    AUTO_FREE char *folder = allocate_text("%s%s", site->storage, part);
    FTS *walk =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return 0;
    uint64_t size = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS)
            size += (uint64_t)entry->fts_statp->st_blocks * S_BLKSIZE;
    fts_close(walk);
    return size;
}

uint64_t site_storage_size(const struct site *site)
{
    return size_of_part(site, PAGE_PERSISTENT_FOLDER) + size_of_part(site, PAGE_TEMPORARY_FOLDER);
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

static bool make_part(const struct site *site, const char *part, struct error *error)
{
    AUTO_FREE char *path = allocate_text("%s%s", site->storage, part);
    if (would_be_visible(site, path))
        return FAIL(error, "the storage, %s, is inside the site; give --storage another folder",
                    site->storage);
    make_folders(path, strlen(path), 0700);
    AUTO_FREE char *real_path = realpath(path, NULL);
    if (!real_path || access(real_path, W_OK | X_OK) != 0)
        return FAIL_ERRNO(error, "cannot keep files in %s (--storage chooses a folder)", path);
    if (is_within(site->folder, real_path))
        return FAIL(error, "the site is inside its own storage; give --storage another folder");
    return true;
}

bool site_open_storage(struct site *site, const char *storage_or_null, struct error *error)
{
    site->storage = storage_or_null ? allocate_text("%s", storage_or_null) : usual_storage(site);
    if (!site->storage)
        return FAIL(error, "HOME is not set, so give a folder for the site's files with --storage");
    return make_part(site, PAGE_PERSISTENT_FOLDER, error) &&
           make_part(site, PAGE_TEMPORARY_FOLDER, error);
}

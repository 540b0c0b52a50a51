#include "runtime/files/view.h"

#include "base/common.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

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
    *end = 0;
    return joined;
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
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

static bool add_grant(struct view *view, const pnacl_folder *folder, const char *current,
                      struct failure *failure)
{
    struct grant *grant = &view->grants[view->count++];
    struct stat status;
    grant->folder = open(folder->host_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (grant->folder < 0 || fstat(grant->folder, &status) != 0) {
        failure->kind = errno == EMFILE ? PNACL_ERROR_SYSTEM : PNACL_ERROR_USAGE;
        return FAIL_ERRNO(&failure->error, "cannot grant the folder '%s'", folder->host_path);
    }
    grant->device = status.st_dev;
    grant->inode = status.st_ino;
    grant->read_only = folder->read_only;
    grant->path = folder->guest_path ? normalize(view->working_folder, folder->guest_path)
                                     : normalize(current, folder->host_path);
    if (!grant->path)
        return FAIL_ERRNO(&failure->error, "cannot grant a folder");
    for (const struct grant *other = view->grants; other < grant; other++)
        if (strcmp(other->path, grant->path) == 0 &&
            (other->read_only != grant->read_only || other->device != grant->device ||
             other->inode != grant->inode))
            return MISUSE(failure, "two different grants have the guest path '%s'",
                          grant->path[0] ? grant->path : "/");
    return true;
}

bool view_open(struct view *view, const pnacl_instance_options *options, struct failure *failure)
{
    for (size_t index = 0; index < options->folder_count; index++)
        if (!options->folders || !options->folders[index].host_path)
            return MISUSE(failure, "folder %zu has no host path", index);
    char found[PATH_MAX];
    const char *current = options->folder_count && getcwd(found, sizeof found) ? found : "/";
    const char *working_folder = options->working_folder;
    if (!working_folder)
        working_folder = shares_working_folder(options, current) ? current : "/";
    view->working_folder = normalize("", working_folder);
    view->grants = calloc(options->folder_count + 1, sizeof *view->grants);
    if (!view->working_folder || !view->grants)
        return FAIL_ERRNO(&failure->error, "cannot grant folders");
    for (size_t index = 0; index < options->folder_count; index++)
        if (!add_grant(view, &options->folders[index], current, failure))
            return false;
    return true;
}

void view_close(struct view *view)
{
    for (size_t index = 0; index < view->count; index++) {
        close_descriptor(&view->grants[index].folder);
        free(view->grants[index].path);
    }
    free(view->grants);
    free(view->working_folder);
    *view = (struct view){0};
}

const struct grant *view_grant_at(const struct view *view, const char *path)
{
    for (size_t index = 0; index < view->count; index++)
        if (strcmp(view->grants[index].path, path) == 0)
            return &view->grants[index];
    return NULL;
}

bool view_leads_through(const struct view *view, const char *path)
{
    for (size_t index = 0; index < view->count; index++)
        if (is_within(view->grants[index].path, path))
            return true;
    return is_within(view->working_folder, path);
}

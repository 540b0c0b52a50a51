// Finds the helper programs, in a tree that may have been moved since it was installed.
#include "runtime/process.h"

#include "base/common.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// The shared library, or the program that the static one is linked into.
static bool find_own_file(char path[static PATH_MAX])
{
    static const char landmark = 0;
    struct dl_find_object object;
    if (_dl_find_object((void *)&landmark, &object) == 0 && object.dlfo_link_map->l_name[0])
        return realpath(object.dlfo_link_map->l_name, path);
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = 0;
    return length > 0;
}

// For an application in /tmp/build, anyone could make /tmp/libexec.
static bool is_trusted(const char *folder, const char *own_file)
{
    struct stat status, own;
    return stat(folder, &status) == 0 &&
           (status.st_uid == 0 || status.st_uid == geteuid() ||
            (stat(own_file, &own) == 0 && status.st_uid == own.st_uid));
}

// The file is in PREFIX/bin or PREFIX/lib.
static bool find_beside_own_file(char folder[static PATH_MAX])
{
    static const char suffix[] = "/libexec/pnacl";
    char own_file[PATH_MAX];
    if (!find_own_file(own_file))
        return false;
    memcpy(folder, own_file, strlen(own_file) + 1);
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(folder, '/');
        if (slash)
            *slash = 0;
    }
    size_t length = strlen(folder);
    if (length + sizeof suffix > PATH_MAX)
        return false;
    memcpy(folder + length, suffix, sizeof suffix);
    return is_trusted(folder, own_file);
}

bool find_helpers(const char *chosen, char folder[static PATH_MAX], struct error *error)
{
    if (!chosen)
        chosen = secure_getenv("PNACL_HELPER_DIR");
    if (chosen && chosen[0])
        return realpath(chosen, folder) || FAIL_ERRNO(error, "cannot find helpers in %s", chosen);
    if (!find_beside_own_file(folder))
        snprintf(folder, PATH_MAX, "%s/libexec/pnacl", PNACL_PREFIX);
    return true;
}

// The table of mounts, which df reads. Each outermost grant is a mount.
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

enum {
    TABLE_SIZE = 65536
};

// A folder that only leads to grants is on no file system. The path is empty for the root.
static void list_grants(FILE *table, char path[PATH_MAX])
{
    size_t length = strlen(path);
    const char *folder = length ? path : "/";
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return;
    if (system.f_type != 0) {
        fprintf(table, "grant %s host %s 0 0\n", folder, system.f_flags & ST_RDONLY ? "ro" : "rw");
        return;
    }
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        // musl's reader knows no escape for a space.
        if (entry->d_type != DT_DIR || !strcmp(name, ".") || !strcmp(name, "..") ||
            strpbrk(name, " \t\n") || length + strlen(name) + 2 > PATH_MAX)
            continue;
        stpcpy(stpcpy(path + length, "/"), name);
        list_grants(table, path);
    }
    closedir(listing);
}

// libc.mk has musl's setmntent open its file with this. A granted file comes first.
FILE *__open_mount_table(const char *name, const char *mode);
FILE *__open_mount_table(const char *name, const char *mode)
{
    FILE *table = fopen(name, mode);
    if (table || mode[0] != 'r' ||
        (strcmp(name, "/etc/mtab") != 0 && strcmp(name, "/proc/mounts") != 0))
        return table;
    table = fmemopen(NULL, TABLE_SIZE, "w+");
    if (table) {
        list_grants(table, (char[PATH_MAX]){""});
        fseek(table, 0, SEEK_SET);
    }
    return table;
}

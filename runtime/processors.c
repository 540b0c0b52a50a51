#include "runtime/processors.h"

#include "base/common.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool read_text(const char *folder, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, text, capacity - 1);
    text[size > 0 ? size : 0] = 0;
    return size > 0;
}

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. "max" and -1 are none.
static unsigned quota_of_group(const char *folder, bool is_version_1)
{
    char text[64], *rest;
    if (!read_text(folder, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", text, sizeof text))
        return UINT_MAX;
    long long quota = strtoll(text, &rest, 10);
    if (quota <= 0)
        return UINT_MAX;
    if (is_version_1)
        read_text(folder, "cpu.cfs_period_us", rest = text, sizeof text);
    long long period = strtoll(rest, NULL, 10);
    return period > 0 && quota / period < UINT_MAX ? (unsigned)((quota - 1) / period + 1)
                                                   : UINT_MAX;
}

// Each line is "NUMBER:CONTROLLERS:PATH", with no controllers for version 2.
static const char *find_group(const char *membership, bool *is_version_1)
{
    static const char *const markers[] = {":cpu,cpuacct:/", ":cpu:/", "0::/"};
    for (size_t index = 0; index < COUNT_OF(markers); index++) {
        const char *found = strstr(membership, markers[index]);
        *is_version_1 = markers[index][0] == ':';
        if (found)
            return found + strlen(markers[index]);
    }
    return NULL;
}

unsigned processors_in_quota(const char *root, const char *membership)
{
    bool is_version_1;
    const char *group = find_group(membership, &is_version_1);
    if (!group)
        return UINT_MAX;
    unsigned smallest = UINT_MAX;
    for (size_t length = strcspn(group, "\n");;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s/%.*s", root, is_version_1 ? "/cpu" : "", (int)length,
                 group);
        unsigned quota = quota_of_group(folder, is_version_1);
        smallest = quota < smallest ? quota : smallest;
        if (length == 0)
            return smallest;
        const char *slash = memrchr(group, '/', length);
        length = slash ? (size_t)(slash - group) : 0;
    }
}

unsigned processors_available(void)
{
    cpu_set_t allowed;
    unsigned count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                         ? (unsigned)CPU_COUNT(&allowed)
                         : CPU_SETSIZE;
    char membership[4096];
    if (count == 1 || !read_text("/proc/self", "cgroup", membership, sizeof membership))
        return count;
    unsigned quota = processors_in_quota("/sys/fs/cgroup", membership);
    return quota < count ? quota : count;
}

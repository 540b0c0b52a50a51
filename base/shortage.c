#include "base/shortage.h"

#include "base/common.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define STRICT_OVERCOMMIT 2

static void add(struct memory_restrictions *list, const char *name, uint64_t value)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s is %" PRIu64, used ? ", " : "",
             name, value);
}

struct memory_restrictions memory_restrictions(void)
{
    struct memory_restrictions list = {""};
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        add(&list, "ulimit -v", limit.rlim_cur / KIB);
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        add(&list, "ulimit -d", limit.rlim_cur / KIB);
    AUTO_CLOSE int file = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
    char mode;
    if (file >= 0 && read(file, &mode, 1) == 1 && mode == '0' + STRICT_OVERCOMMIT)
        add(&list, "vm.overcommit_memory", STRICT_OVERCOMMIT);
    return list;
}

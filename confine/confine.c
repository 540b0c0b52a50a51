#include "confine/confine.h"

#include "base/common.h"

#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

// RLIMIT_DATA misses memory that is shared, or has been made read-only, so the address space is
// bounded too. This much of it is for libraries, the input, and what malloc's arenas reserve.
#define SPARE_ADDRESS_SPACE (6 * GIB)

static bool lower_limit(__rlimit_resource_t resource, uint64_t soft, uint64_t hard)
{
    struct rlimit limit;
    if (soft == 0)
        return true;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = soft < limit.rlim_cur ? soft : limit.rlim_cur;
    limit.rlim_max = hard < limit.rlim_max ? hard : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

// Left to itself, malloc opens files under /sys and /proc: to choose a limit on arenas, and before
// it trims a thread's heap. No such heap reaches this threshold.
static void keep_malloc_from_opening_files(void)
{
    mallopt(M_ARENA_MAX, 64);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    mallopt(M_MMAP_THRESHOLD, 4 * MIB); // it no longer adapts once the other is set
}

static void (*report_to_parent)(const struct error *error);

static void report_forbidden_call(const char *call)
{
    struct error error;
    error_set(
        &error,
        "%s made a forbidden system call (%s); its C library may be newer than its seccomp filter",
        program_invocation_short_name, call);
    report_to_parent(&error);
}

bool confine(struct confinement limits, struct error *error)
{
    uint64_t address_space = limits.memory ? limits.memory + SPARE_ADDRESS_SPACE : 0;
    keep_malloc_from_opening_files();
    if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        !lower_limit(RLIMIT_DATA, limits.memory, limits.memory) ||
        !lower_limit(RLIMIT_AS, address_space, address_space) ||
        !lower_limit(RLIMIT_FSIZE, limits.file_size, limits.file_size) ||
        !lower_limit(RLIMIT_CPU, limits.cpu_seconds, (uint64_t)limits.cpu_seconds + 1))
        return FAIL_ERRNO(error, "cannot set resource limits");
    report_to_parent = limits.report;
    return filter_install(limits.filter ? limits.filter : &loader_filter,
                          limits.report ? report_forbidden_call : NULL) ||
           FAIL_ERRNO(error, "cannot install a seccomp filter");
}

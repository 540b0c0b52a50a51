#include "renderer/budget.h"

#include "renderer/context.h"

#include <fcntl.h>
#include <stdatomic.h>

// Measuring takes a system call, so a smaller request is left for the end of its batch to count.
#define SMALL_REQUEST (16 * (uint64_t)KIB)

static int statistics = -1;

bool budget_start(struct error *error)
{
    statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    return statistics >= 0 || FAIL_ERRNO(error, "cannot open /proc/self/statm");
}

// The counts of pages in that file, in order.
enum statistic {
    ALL,
    RESIDENT,
    RESIDENT_BUT_SHARED,
    CODE,
    UNUSED,
    DATA,
    STATISTIC_COUNT
};

static void measure(uint64_t bytes[static STATISTIC_COUNT])
{
    char text[160] = "", *rest = text;
    if (pread(statistics, text, sizeof text - 1, 0) < 0)
        abort();
    for (size_t index = 0; index < STATISTIC_COUNT; index++)
        bytes[index] = (uint64_t)strtoull(rest, &rest, 10) * (uint64_t)getpagesize();
}

uint64_t budget_used(void)
{
    uint64_t bytes[STATISTIC_COUNT];
    measure(bytes);
    return bytes[RESIDENT] - bytes[RESIDENT_BUT_SHARED];
}

uint64_t budget_mapped(void)
{
    uint64_t bytes[STATISTIC_COUNT];
    measure(bytes);
    return bytes[DATA];
}

bool budget_allows(uint64_t size)
{
    if (size < SMALL_REQUEST)
        return true;
    if (size > GL_ARRAY_LIMIT)
        return false;
    bool fits = budget_used() + size <= shared_memory->memory_allowed;
    if (!fits)
        shared_memory->was_refused_memory = true;
    return fits;
}

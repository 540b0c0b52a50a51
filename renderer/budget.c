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

// The file begins with three counts of pages: all, resident, and resident but shared.
uint64_t budget_used(void)
{
    char text[128] = "", *rest = text;
    if (pread(statistics, text, sizeof text - 1, 0) < 0)
        abort();
    uint64_t pages[3];
    for (size_t index = 0; index < COUNT_OF(pages); index++)
        pages[index] = strtoull(rest, &rest, 10);
    return (pages[1] - pages[2]) * (uint64_t)getpagesize();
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

// The guest's part of benchmarks/costs.py.
#include <pnacl_guest.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 65536

PNACL_IMPORT(int, host_last_byte, (const char *, size_t), "i(r)");

static char *map_pages(size_t count)
{
    char *pages =
        mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

// Leaves that many holes of one page.
static int make_holes(int count)
{
    char **pairs = malloc((size_t)count * sizeof *pairs);
    for (int index = 0; index < count; index++)
        pairs[index] = map_pages(2);
    for (int index = 0; index < count; index++)
        munmap(pairs[index], PAGE);
    free(pairs);
    return 1;
}
PNACL_EXPORT(make_holes, "i(i)");

// None of the holes is large enough.
static int map_and_unmap(int times)
{
    while (times-- > 0)
        munmap(map_pages(2), 2 * (size_t)PAGE);
    return 1;
}
PNACL_EXPORT(map_and_unmap, "i(i)");

static int last_byte(const char *bytes, size_t size)
{
    return bytes[size - 1];
}
PNACL_EXPORT(last_byte, "i(r)");

static char *buffer;

static int fill_buffer(int size)
{
    buffer = memset(map_pages((size_t)size / PAGE + 1), 1, (size_t)size);
    return 1;
}
PNACL_EXPORT(fill_buffer, "i(i)");

static int pass_buffer(int size)
{
    return host_last_byte(buffer, (size_t)size);
}
PNACL_EXPORT(pass_buffer, "i(i)");

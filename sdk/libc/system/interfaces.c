#include "interfaces.h"

#include <irt.h>

struct interfaces __irt;

static interface_query *runtime_query;

#define VERSION(member, name, count)                                                               \
    {"nacl-irt-" name, offsetof(struct interfaces, member) / sizeof(void *), count}

// Newest first. An older version is the start of the newer one's table.
static const struct version {
    const char *name;
    uint8_t first_function, function_count;
} versions[] = {
    VERSION(basic, "basic-0.1", 6),           VERSION(fdio, "dev-fdio-0.3", 14),
    VERSION(fdio, "dev-fdio-0.2", 13),        VERSION(fdio, "fdio-0.1", 8),
    VERSION(fdio, "dev-fdio-0.1", 8),         VERSION(filename, "dev-filename-0.3", 16),
    VERSION(filename, "dev-filename-0.2", 7), VERSION(filename, "filename-0.1", 2),
    VERSION(memory, "memory-0.3", 3),         VERSION(thread, "thread-0.1", 3),
    VERSION(futex, "futex-0.1", 2),           VERSION(tls, "tls-0.1", 2),
    VERSION(clock, "clock_get-0.1", 2),       VERSION(random, "random-0.1", 1),
    VERSION(process, "dev-getpid-0.1", 1),
};

size_t nacl_interface_query(const char *name, void *table, size_t size)
{
    return runtime_query(name, table, size);
}

void __find_interfaces(interface_query *query)
{
    runtime_query = query;
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        void **table = (void **)&__irt + versions[i].first_function;
        if (!table[0])
            query(versions[i].name, table, versions[i].function_count * sizeof *table);
    }
}

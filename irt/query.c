#include "irt/interface.h"

#include <string.h>

static const struct irt_interface *const families[] = {
    irt_basic, irt_calls, irt_fdio, irt_filename, irt_memory, irt_thread, irt_pepper,
};

const struct irt_interface *irt_find_interface(const struct irt_interface *const *arrays,
                                               size_t count, const char *name)
{
    for (size_t index = 0; index < count; index++)
        for (const struct irt_interface *interface = arrays[index]; interface->name; interface++)
            if (strcmp(interface->name, name) == 0)
                return interface;
    return NULL;
}

void irt_write_table(const struct irt_interface *interface, uint32_t table)
{
    for (size_t index = 0; index < interface->count; index++, table += sizeof(uint32_t))
        guest_write_u32(table, irt_function_pointer(interface->functions[index]));
}

// (*name, *table, size) gives the size of the table that it wrote, or 0.
union guest_slot irt_query(const union guest_slot *arguments)
{
    char name[128];
    const struct irt_interface *interface =
        guest_read_string(arguments[0].i32, name, sizeof name) == 0
            ? irt_find_interface(families, COUNT_OF(families), name)
            : NULL;
    uint32_t size = interface ? (uint32_t)(interface->count * sizeof(uint32_t)) : 0;
    uint32_t table = arguments[1].i32;
    if (!interface || size > arguments[2].i32 || !guest_writable(table, size))
        return slot_i32(0);
    irt_write_table(interface, table);
    return slot_i32(size);
}

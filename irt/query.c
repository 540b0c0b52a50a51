#include "irt/interface.h"

#include <string.h>

static const struct irt_interface *const families[] = {
    irt_basic, irt_fdio, irt_filename, irt_memory, irt_thread,
};

static const struct irt_interface *find_interface(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(families); index++)
        for (const struct irt_interface *interface = families[index]; interface->name; interface++)
            if (strcmp(interface->name, name) == 0)
                return interface;
    return NULL;
}

// (*name, *table, size) gives the size of the table that it wrote, or 0.
union guest_slot irt_query(const union guest_slot *arguments)
{
    char name[128];
    const struct irt_interface *interface =
        guest_read_string(arguments[0].i32, name, sizeof name) == 0 ? find_interface(name) : NULL;
    uint32_t size = interface ? (uint32_t)(interface->count * sizeof(uint32_t)) : 0;
    uint32_t table = arguments[1].i32;
    if (size > arguments[2].i32 || !guest_writable(table, size))
        return slot_i32(0);
    for (uint32_t offset = 0; offset < size; offset += sizeof(uint32_t))
        guest_write_u32(table + offset,
                        runtime_function_pointer(interface->functions[offset / sizeof(uint32_t)]));
    return slot_i32(size);
}

#include "irt/interface.h"

static const struct irt_interface *const families[] = {
    irt_basic, irt_calls, irt_fdio, irt_filename, irt_memory, irt_thread, irt_pepper,
};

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

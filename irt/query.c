#include "irt/interface.h"

static const struct irt_interface *const families[] = {
    irt_basic, irt_calls,  irt_fdio,   irt_filename, irt_memory,
    irt_posix, irt_thread, irt_throws, irt_pepper,
};

// Returns the size of the table that it wrote, or 0.
IRT_FUNCTION(uint32_t, irt_query, guest_address name, guest_address table, uint32_t capacity)
{
    char text[128];
    if (guest_read_string(name, text, sizeof text) != 0)
        return 0;
    const struct irt_interface *interface = irt_find_interface(families, COUNT_OF(families), text);
    if (!interface)
        return 0;
    uint32_t size = (uint32_t)(interface->count * sizeof(uint32_t));
    if (size > capacity || !guest_writable(table, size))
        return 0;
    irt_write_table(interface, table);
    return size;
}

// Finds the interfaces that a module asks for, and records those that it asks for in vain.
#include "irt/pepper/heap.h"
#include "irt/pepper/objects.h"
#include "sandbox/control.h"

#include <ctype.h>
#include <string.h>

#define NAME_SIZE 128

static const struct irt_interface *const families[] = {
    pepper_core,     pepper_var,     pepper_containers,  pepper_messaging,
    pepper_view,     pepper_image,   pepper_graphics,    pepper_input_events,
    pepper_file_ref, pepper_file_io, pepper_url_request, pepper_url_loader,
};

// The tables that have been copied to guest memory.
static struct {
    struct table {
        const struct irt_interface *interface;
        uint32_t address;
    } *items;
    size_t count, capacity;
} tables;

union guest_slot always_zero(const union guest_slot *arguments)
{
    (void)arguments;
    return slot_i32(0);
}

static uint32_t table_address(const struct irt_interface *interface)
{
    for (size_t index = 0; index < tables.count; index++)
        if (tables.items[index].interface == interface)
            return tables.items[index].address;
    uint32_t address = heap_must_allocate((uint32_t)(interface->count * sizeof(uint32_t)));
    irt_write_table(interface, address);
    tables.items =
        record_make_room(tables.items, tables.count, &tables.capacity, sizeof *tables.items);
    tables.items[tables.count++] = (struct table){interface, address};
    return address;
}

static void note_missing(char *name)
{
    for (char *at = name; *at; at++)
        if (!isgraph((uint8_t)*at))
            *at = '?';
    struct pepper_outcome *status = control_pepper_outcome();
    size_t length = strlen(name);
    char *end = status->missing;
    for (char *space; (space = strchr(end, ' ')); end = space + 1)
        if ((size_t)(space - end) == length && memcmp(end, name, length) == 0)
            return;
    if (length && length + 1 < sizeof status->missing - (size_t)(end - status->missing))
        *stpcpy(end, name) = ' ';
}

union guest_slot get_browser_interface(const union guest_slot *arguments)
{
    HOLD_LOCK;
    char name[NAME_SIZE];
    if (guest_read_string(arguments[0].i32, name, sizeof name) != 0)
        return slot_i32(0);
    const struct irt_interface *interface = irt_find_interface(families, COUNT_OF(families), name);
    if (!interface)
        note_missing(name);
    return slot_i32(interface ? table_address(interface) : 0);
}

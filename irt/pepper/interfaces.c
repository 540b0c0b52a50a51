// Finds the interfaces that a module asks for, and lists those that it asks for and does not get.
#include "irt/pepper/interfaces.h"

#include "base/text.h"
#include "irt/pepper/function.h"
#include "irt/pepper/packets.h"
#include "irt/pepper/page.h"
#include "sandbox/control.h"

#include <string.h>

#define NAME_SIZE 128

static const struct irt_interface *const families[] = {
    pepper_core,        pepper_var,        pepper_containers,   pepper_messaging, pepper_view,
    pepper_image,       pepper_graphics,   pepper_input_events, pepper_file_ref,  pepper_file_io,
    pepper_url_request, pepper_url_loader, pepper_audio,        pepper_gamepad,   pepper_pointer,
    pepper_graphics_3d, pepper_opengles2,
};

// The tables that have been copied to guest memory.
static struct {
    struct table {
        const struct irt_interface *interface;
        guest_address address;
    } *items;
    size_t count, capacity;
} tables;

static guest_address table_address(const struct irt_interface *interface)
{
    for (size_t index = 0; index < tables.count; index++)
        if (tables.items[index].interface == interface)
            return tables.items[index].address;
    guest_address address = heap_must_allocate((uint32_t)(interface->count * sizeof(uint32_t)));
    irt_write_table(interface, address);
    tables.items =
        record_make_room(tables.items, tables.count, &tables.capacity, sizeof *tables.items);
    tables.items[tables.count++] = (struct table){interface, address};
    return address;
}

// Adds the name to the list for the host, unless it is there already or the list is full.
static void note_missing(char *name)
{
    size_t length = strlen(name);
    text_make_printable(name, length, "");
    for (char *space = strchr(name, ' '); space; space = strchr(space, ' '))
        *space = '?'; // spaces separate the names
    char *list = control_pepper_outcome()->missing;
    char *end = list;
    for (char *space = strchr(end, ' '); space; space = strchr(end, ' ')) {
        if ((size_t)(space - end) == length && memcmp(end, name, length) == 0)
            return;
        end = space + 1;
    }
    size_t room = PEPPER_MISSING_SIZE - (size_t)(end - list);
    if (length == 0 || length + 1 >= room)
        return;
    *stpcpy(end, name) = ' ';
    if (has_page())
        page_report_missing(name);
}

PEPPER_FUNCTION(guest_address, get_browser_interface, guest_address guest_name)
{
    char name[NAME_SIZE];
    if (guest_read_string(guest_name, name, sizeof name) != 0)
        return 0;
    const struct irt_interface *interface = irt_find_interface(families, COUNT_OF(families), name);
    if (interface)
        return table_address(interface);
    note_missing(name);
    return 0;
}

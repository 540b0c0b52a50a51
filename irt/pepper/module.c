#include "irt/pepper/module.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/loop.h"

#include <string.h>

static pp_function get_module_interface;

void module_start(pp_function get_interface)
{
    get_module_interface = get_interface;
}

bool module_interface(const char *name, void *functions, size_t size)
{
    guest_address table =
        CALL_UNLOCKED(get_module_interface, slot_i32(guest_stack_push(name, strlen(name) + 1)));
    if (table)
        copy_from_guest(table, functions, size);
    return table != 0;
}

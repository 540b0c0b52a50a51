#include "irt/interface.h"

#include <string.h>

const struct irt_interface *irt_find_interface(const struct irt_interface *const *arrays,
                                               size_t count, const char *name)
{
    for (size_t index = 0; index < count; index++)
        for (const struct irt_interface *interface = arrays[index]; interface->name; interface++)
            if (strcmp(interface->name, name) == 0)
                return interface;
    return NULL;
}

void irt_write_table(const struct irt_interface *interface, guest_address table)
{
    for (size_t index = 0; index < interface->count; index++, table += sizeof(uint32_t))
        guest_write_u32(table, irt_function_pointer(interface->functions[index]));
}

IRT_FUNCTION(int, always_zero)
{
    return 0;
}

/* Direct access to the runtime's interfaces. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `table` with the functions of an interface, such as "nacl-irt-basic-0.1". Returns the bytes
 * written, or 0 if the name is unknown or the table is too small. */
size_t nacl_interface_query(const char *name, void *table, size_t size);

#ifdef __cplusplus
}
#endif

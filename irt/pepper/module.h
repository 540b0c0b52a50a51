// The interfaces that the module gives to us, whose names begin with PPP_.
#pragma once

#include "irt/pepper/abi.h"

// The function is the module's PPP_GetInterface.
void module_start(pp_function get_interface);

// For the main thread. Copies the start of the interface's table, if the module has it.
bool module_interface(const char *name, void *functions, size_t size);

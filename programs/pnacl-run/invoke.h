// --invoke: calls one of the guest's exports with words from the command line.
#pragma once

#include "runtime/pnacl.h"

// Lets the guest finish after the call, and prints the result when it has. `words` ends with null.
bool invoke(pnacl_instance *instance, const char *name, const char *const *words,
            pnacl_error *error);

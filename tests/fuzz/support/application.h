// An application that uses every kind of call, and touches every byte that a call gives it.
#pragma once

#include "base/common.h"
#include "runtime/pnacl.h"

// Each is both a host function, and an export that the application looks for.
struct application_function {
    const char *name, *signature;
};

extern const struct application_function application_functions[4];

// They grant the folders of folders.h, for most choices.
pnacl_instance_options application_options(uint8_t choice);

// Each byte of the plan chooses a call.
void application_run(pnacl_instance *instance, struct bytes *plan);

// The application's part, for targets that go through libpnacl.
#pragma once

#include "base/common.h"
#include "runtime/pnacl.h"

// Null if the host refuses this code image.
pnacl_module *load_code(struct bytes code);

// Its image has no functions and no data.
pnacl_module *load_empty_module(void);

// Waits for the end, checks what pnacl.h promises of an outcome, and frees the instance.
void finish_instance(pnacl_instance *instance);

void check_error(const pnacl_error *error);

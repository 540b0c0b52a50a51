// The JSON that --report writes.
#pragma once

#include "runtime/pnacl.h"

// It is opened before the guest runs, which could otherwise put a link in its place. Returns -1
// with errno set.
int report_open(const char *path);

// The module is null if it could not be loaded. Returns false with errno set.
bool report_write(int file, int exit_status, const pnacl_module *module,
                  const pnacl_outcome *outcome);

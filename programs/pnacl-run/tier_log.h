// --tier-log: a line of JSON each time that the JIT installs code.
#pragma once

#include "runtime/pnacl.h"

// Sets the options' callback. The file stays open. Returns false with errno set.
bool tier_log_open(const char *path, pnacl_module_options *options);

// --tier-log: a line of JSON each time that the JIT installs code.
#pragma once

#include "runtime/pnacl.h"

// Takes a name as the log spells it. Gives PNACL_TIER_ANY for any other text.
pnacl_tier tier_named(const char *name);

// Sets the options' callback. The file stays open. Returns false with errno set.
bool tier_log_open(const char *path, pnacl_module_options *options);

// The renderer's memory counts against the guest's limit. It tells the sandbox how much it has, and
// the sandbox charges that and says how much it may have. So a large request fails as a GL error.
// Neither side has to be honest, since the kernel holds the renderer to a limit of its own.
#pragma once

#include "base/error.h"

#include <stdint.h>

bool budget_start(struct error *error);

// The resident memory that is this process's own, in bytes.
uint64_t budget_used(void);

// Its private, writable mappings, touched or not, which is what RLIMIT_DATA counts.
uint64_t budget_mapped(void);

// Whether the renderer may take this many bytes more.
bool budget_allows(uint64_t size);

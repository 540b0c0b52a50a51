// The host's side of the JIT: a thread for each module, between its sandboxes and its loaders.
// See protocol/jit.h.
#pragma once

#include "base/common.h"
#include "runtime/api.h"
#include "runtime/module/module.h"

// Gives the module an image that grows, from the cache if it is there. A loader is started only
// when there is something to compile. Whether or not this succeeds, jit_stop must follow.
bool jit_start(pnacl_module *module, struct bytes pexe, uint32_t level,
               const pnacl_module_options *options, struct failure *failure);

// Ends the loaders, and caches what they have compiled. The JIT may be null.
void jit_stop(struct jit *jit);

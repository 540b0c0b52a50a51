// The real sandbox under the real host. It keeps its state in globals and ends by exiting, so each
// input gets a process: a fork instead of a new program, with no filter, whose coverage is handed
// back to libFuzzer.
#pragma once

#include "runtime/pnacl.h"

// Calls `guest` in the sandbox once the image is loaded, and then exits it. Requires that the
// sandbox ends in one of its proper ways.
void run_in_sandbox(pnacl_module *module, const pnacl_instance_options *options,
                    void (*guest)(void));

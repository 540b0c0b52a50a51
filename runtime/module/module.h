// A translated pexe, shared by its instances.
#pragma once

#include "runtime/module/debug_tail.h"
#include "runtime/pnacl.h"

#include <limits.h>
#include <stdatomic.h>

struct pnacl_module {
    atomic_uint references; // the application's, and one for each instance
    int code;               // the sealed code image
    unsigned processors;
    bool was_cached;
    // Freeing the module waits for its optimiser until this time at most. It is when the last
    // instance's timeout runs out, or when a limit or a signal ended that.
    _Atomic double latest_end;
    double translation_seconds;
    bool writes_perf_maps;
    struct jit *jit;                       // null if the code is complete
    int jit_requests;                      // the sandboxes' end of its channel
    _Atomic uint64_t compile_microseconds; // that the JIT has spent since the module was loaded
    struct stored_tail tail;
    char helpers[PATH_MAX];
};

// pnacl_module_free releases the reference.
pnacl_module *module_retain(pnacl_module *module);

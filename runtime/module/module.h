// A translated pexe, shared by its instances.
#pragma once

#include "runtime/pnacl.h"

#include <limits.h>
#include <stdatomic.h>

struct pnacl_module {
    atomic_uint references; // the application's, and one for each instance
    int code;               // the sealed code image
    unsigned processors;
    bool was_cached;
    atomic_bool was_cut_short; // a limit or a signal has ended one of its instances
    double translation_seconds;
    bool writes_perf_maps;
    struct jit *jit;                       // null if the code is complete
    int jit_requests;                      // the sandboxes' end of its channel
    _Atomic uint64_t compile_microseconds; // that the JIT has spent since the module was loaded
    char helpers[PATH_MAX];
};

// pnacl_module_free releases the reference.
pnacl_module *module_retain(pnacl_module *module);

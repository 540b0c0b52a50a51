// Writes a module as a pexe. It checks nothing: read the result back to verify it.
#pragma once

#include "base/file.h"
#include "pexe/module.h"

// `bodies` has an entry for each function; those of intrinsics are not looked at. After its
// arguments, a body's values may be in any order, and constants may repeat.
struct contents pexe_write(const struct pexe_module *module, const struct pexe_body *bodies);

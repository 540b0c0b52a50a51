// The .nmf files by which a page named its module.
#pragma once

#include "runtime/pnacl.h"

// Gives the path of the pexe that a manifest names, or the path itself if it does not end in
// ".nmf". Returns null if the manifest is refused.
const char *manifest_resolve(const char *path, pnacl_error *error);

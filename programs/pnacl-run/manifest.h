// Manifests: the .nmf files of JSON in which a page said where its pexe was.
#pragma once

#include "runtime/pnacl.h"

// Gives the path of the pexe that a manifest names, or the path itself if it does not end in
// ".nmf". Returns null if the manifest is refused.
const char *manifest_resolve(const char *path, pnacl_error *error);

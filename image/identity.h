#pragma once

#include <stdint.h>

// A hash of all that decides what code a pexe becomes: the sources of both loaders, and the version
// of LLVM. Code is cached under it, and a host works only with loaders that have the same.
extern const uint64_t translator_identity;

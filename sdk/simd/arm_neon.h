/* NEON, as on AArch64, from SIMDe. */
#pragma once

#define PNACL_SIMDE_NO_NATIVE
#define PNACL_SIMDE_ENABLE_NATIVE_ALIASES
#include <pnacl_simde/arm/neon.h>

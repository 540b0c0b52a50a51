#include "image/identity.h"

const uint64_t translator_identity = PNACL_TRANSLATOR_HASH; // from make/loader.mk

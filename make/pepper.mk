# The Pepper host, which is part of the sandbox. Base64 comes from the C library's libresolv.

SANDBOX_LIBRARIES += -ljansson -lpng -lz -lresolv

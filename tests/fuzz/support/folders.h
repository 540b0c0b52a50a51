// The only files that a target touches, in a temporary folder that lasts until it exits:
//
//     secret          granted to nobody
//     pnacl-loader    empty, so that the folder can pass for the helpers'
//     kept/file       granted read-only, as /kept
//     open/           granted as /, with a file, a folder, a FIFO and links to the rest
#pragma once

#include "runtime/pnacl.h"

void folders_start(void);
const char *folders_root(void);
const char *folders_open(void);

// Fills in the grants.
void folders_grant(pnacl_instance_options *options);

// Whether a descriptor is that of the secret, or can write what was granted read-only.
bool folders_is_leak(int descriptor);

// Requires that nothing but open/ has changed, and makes that afresh.
void folders_check_and_reset(void);

// The exit statuses that the programs share.
#pragma once

enum {
    STATUS_LIMIT = 124,   // a time or write limit ended the guest
    STATUS_FAILED = 125,  // wrong usage, or the program could not do its job
    STATUS_REFUSED = 126, // the input is unreadable, malformed, outside the ABI or past a limit
    STATUS_TRAPPED = 134, // the guest trapped
};

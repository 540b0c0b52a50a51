#include "posix.h"

#include <irt.h>

struct posix_interface __posix;

// Two threads may both ask, and then write the same table.
bool __has_posix(void)
{
    static _Atomic enum {
        UNKNOWN,
        PRESENT,
        ABSENT
    } state;
    if (state == UNKNOWN)
        state = nacl_interface_query("pnacl-irt-posix-0.1", &__posix, sizeof __posix) ? PRESENT
                                                                                      : ABSENT;
    return state == PRESENT;
}

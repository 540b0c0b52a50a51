// Gives an uncaught C++ exception the backtrace of its throw: see sandbox/throw_site.h.
#include "irt/interface.h"
#include "sandbox/throw_site.h"
#include "sandbox/traps.h"

static void trap_as_uncaught(void)
{
    trap_with_detail(TRAP_ABORT, "uncaught exception");
}

static IRT_FUNCTION(int, remember_throw)
{
    throw_site_remember(trap_as_uncaught);
    return 0;
}

static IRT_FUNCTION(int, blame_throw)
{
    throw_site_blame();
    return 0;
}

const struct irt_interface irt_throws[] = {
    {"pnacl-irt-throws-0.1", (irt_function *const[]){remember_throw, blame_throw}, 2},
    {0},
};

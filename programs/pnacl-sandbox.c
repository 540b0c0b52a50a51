// The process that a guest runs in. protocol/sandbox.h says how the host starts it.
#include "confine/filter.h"
#include "confine/lifeline.h"
#include "irt/interface.h"
#include "sandbox/code.h"
#include "sandbox/control.h"
#include "sandbox/debugger.h"
#include "sandbox/memory.h"
#include "sandbox/threads.h"
#include "sandbox/timers.h"
#include "sandbox/traps.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

static void confine_and_run(void)
{
    if (!filter_install(&sandbox_filter, note_forbidden_call))
        end_with_errno("install a seccomp filter");
    debugger_meet();
    irt_start_guest();
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        puts(strcmp(argv[1], "--version") == 0
                 ? "pnacl-sandbox " PNACL_VERSION
                 : "pnacl-sandbox is the process that pnacl-run and libpnacl run a guest in.");
        return 0;
    }

    struct error error;
    memory_clear_the_way(argv);
    control_start();
    if (!lifeline_hold(SANDBOX_LIFELINE_DESCRIPTOR, &error))
        end_with_message(SANDBOX_FAILED, "%s", error.message);
    closefrom(SANDBOX_DESCRIPTOR_COUNT);
    mallopt(M_ARENA_MAX, 1); // with more, malloc would open files under /sys and /proc
    timers_start();
    code_start();
    traps_start();
    threads_start(confine_and_run);
}

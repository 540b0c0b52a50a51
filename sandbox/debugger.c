#include "sandbox/debugger.h"

#include "sandbox/control.h"

#include <signal.h>

// gdb waits for the SIGTRAP that starting this program raised, and then at once writes its
// breakpoints into the code. The host left that signal blocked, so that it arrives only now.
void debugger_meet(void)
{
    if (!control_settings()->is_debugged)
        return;
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, SIGTRAP);
    sigprocmask(SIG_UNBLOCK, &only_this, NULL);
}

static int signal_for(enum trap_kind kind)
{
    switch (kind) {
    case TRAP_DIVISION_BY_ZERO:
    case TRAP_DIVISION_OVERFLOW: return SIGFPE;
    case TRAP_UNREACHABLE: return SIGILL;
    case TRAP_ABORT: return SIGABRT;
    default: return SIGSEGV;
    }
}

// gdb sees a signal even if it is ignored, and the trap then takes its course.
void debugger_show_trap(enum trap_kind kind)
{
    if (!control_settings()->is_debugged)
        return;
    struct sigaction before;
    sigaction(signal_for(kind), &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    raise(signal_for(kind));
    sigaction(signal_for(kind), &before, NULL);
}

#include "programs/pnacl-run/signals.h"

#include "base/common.h"

#include <signal.h>

static struct progress *progress_line;
static pnacl_instance *_Atomic target;
static volatile sig_atomic_t received;

void die_by_signal(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); // process 1 of a container is immune to default actions
}

static void handle(int number)
{
    // A second signal gets through even if writing the report blocks.
    if (!target || received) {
        progress_clear(progress_line);
        die_by_signal(number);
    }
    received = number;
    pnacl_instance_kill(target);
}

void signals_install(struct progress *progress)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_NODEFER | SA_RESTART};
    progress_line = progress;
    for (size_t index = 0; index < COUNT_OF(ending); index++) {
        struct sigaction before;
        if (sigaction(ending[index], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending[index], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL); // if it is ignored, nobody learns how a child ended
    signal(SIGXFSZ, SIG_IGN); // a cache entry that is too large is only not stored
}

void signals_direct_to(pnacl_instance *instance)
{
    target = instance;
}

int signals_received(void)
{
    return received;
}

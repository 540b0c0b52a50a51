// Linked into the real renderer, this takes it over where it would read its first command. The file
// `orders` has an attempt, a path and a process id, between tabs, and is read before the filter
// goes on. Its reason for exiting says what came of it.
#include "renderer/renderer.h"
#include "tests/host/escapes/attempts.h"

#include <stdio.h>
#include <string.h>

// The linker's --wrap gives this name its meaning.
__typeof__(renderer_serve) take_over __asm__("__wrap_renderer_serve");

// A page of the renderer's code that it can do without.
extern char spare_code[];
__asm__(".pushsection .text; .balign 4096; spare_code: .fill 4096; .popsection");

static char orders[1024];

__attribute__((constructor)) static void read_orders(void)
{
    FILE *file = fopen("orders", "r");
    if (!file || !fgets(orders, sizeof orders, file))
        abort();
    fclose(file);
}

void take_over(struct renderer_memory *memory, batch_source *next_batch)
{
    next_batch();
    char *rest = orders;
    struct aim aim = {.terminal = STDERR_FILENO, .code = spare_code};
    aim.attempt = strsep(&rest, "\t");
    aim.path = strsep(&rest, "\t");
    aim.process = strtol(rest ? rest : "", NULL, 10);
    snprintf(memory->failure, sizeof memory->failure, "the attempt gave %d.", make_attempt(&aim));
    _exit(0);
}

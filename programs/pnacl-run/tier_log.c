#include "programs/pnacl-run/tier_log.h"

#include <jansson.h>
#include <string.h>

static const char *const tier_names[] = {
    [PNACL_TIER_BASELINE] = "baseline",
    [PNACL_TIER_MIDDLE] = "middle",
    [PNACL_TIER_OPTIMISED] = "optimised",
};

pnacl_tier tier_named(const char *name)
{
    for (pnacl_tier tier = PNACL_TIER_BASELINE; tier <= PNACL_TIER_OPTIMISED; tier++)
        if (strcmp(name, tier_names[tier]) == 0)
            return tier;
    return strcmp(name, "optimized") == 0 ? PNACL_TIER_OPTIMISED : PNACL_TIER_ANY;
}

static void write_event(void *file, const pnacl_tier_event *event)
{
    json_t *line = json_pack("{s:f, s:s, s:s, s:b, s:f}", "seconds", event->seconds, "function",
                             event->function, "tier", tier_names[event->tier], "loop_entry",
                             event->is_loop_entry, "compile_seconds", event->compile_seconds);
    json_dumpf(line, file, JSON_REAL_PRECISION(6));
    json_decref(line);
    fputc('\n', file);
    fflush(file);
}

bool tier_log_open(const char *path, pnacl_module_options *options)
{
    options->tier_reached = write_event;
    options->tier_context = fopen(path, "we");
    return options->tier_context != NULL;
}

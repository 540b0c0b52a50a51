#include "programs/pnacl-run/tier_log.h"

#include <jansson.h>

static void write_event(void *file, const pnacl_tier_event *event)
{
    json_t *line = json_pack(
        "{s:f, s:s, s:s, s:b, s:f}", "seconds", event->seconds, "function", event->function, "tier",
        event->tier == PNACL_TIER_BASELINE ? "baseline" : "optimised", "loop_entry",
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

#include "programs/pnacl-run/report.h"

#include "base/file.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>

// Opening /dev/stdout again would write over the guest's output, if that goes to a file.
int report_open(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
}

static json_t *describe_limits(unsigned limits_hit)
{
    static const struct {
        pnacl_limit limit;
        const char *option;
    } names[] = {{PNACL_LIMIT_TIMEOUT, "timeout"},
                 {PNACL_LIMIT_CPU_TIME, "cpu-time"},
                 {PNACL_LIMIT_WRITE, "max-write"},
                 {PNACL_LIMIT_MEMORY, "memory"},
                 {PNACL_LIMIT_THREADS, "max-threads"}};
    json_t *list = json_array();
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (limits_hit & names[index].limit)
            json_array_append_new(list, json_string(names[index].option));
    return list;
}

// A null-terminated list, or null for an empty one.
static json_t *describe_names(const char *const *names)
{
    json_t *list = json_array();
    for (; names && *names; names++)
        json_array_append_new(list, json_string(*names));
    return list;
}

static json_t *describe_trap(const pnacl_outcome *outcome)
{
    if (outcome->ending != PNACL_TRAPPED)
        return json_null();
    return json_pack("{s:s, s:s?, s:o}", "kind", outcome->trap, "function", outcome->backtrace[0],
                     "backtrace", describe_names(outcome->backtrace));
}

static json_t *describe(int exit_status, const pnacl_module *module, const pnacl_outcome *outcome)
{
    static const char *const endings[] = {
        [PNACL_EXITED] = "exit",   [PNACL_TRAPPED] = "trap",   [PNACL_LIMITED] = "limit",
        [PNACL_KILLED] = "signal", [PNACL_FAILED] = "failure", [PNACL_REFUSED] = "refused"};
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"outcome", json_string(endings[outcome->ending])},
        {"exit_status", json_integer(exit_status)},
        {"message", json_string(outcome->message)},
        {"trap", describe_trap(outcome)},
        {"limits_hit", describe_limits(outcome->limits_hit)},
        {"wall_seconds", json_real(outcome->wall_seconds)},
        {"cpu_seconds", json_real(outcome->cpu_seconds)},
        {"translation_seconds", json_real(module ? pnacl_module_translation_seconds(module) : 0)},
        {"cache_hit", json_boolean(module && pnacl_module_was_cached(module))},
        {"peak_memory_bytes", json_integer((json_int_t)outcome->peak_memory)},
        {"peak_resident_bytes", json_integer((json_int_t)outcome->peak_resident)},
        {"peak_threads", json_integer(outcome->peak_threads)},
        {"bytes_written", json_integer((json_int_t)outcome->bytes_written)},
        {"frames", json_integer(outcome->frames)},
        {"missing_interfaces", describe_names(outcome->missing_interfaces)},
    };
    json_t *report = json_object();
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        json_object_set_new(report, fields[index].key, fields[index].value);
    return report;
}

bool report_write(int file, int exit_status, const pnacl_module *module,
                  const pnacl_outcome *outcome)
{
    json_t *report = describe(exit_status, module, outcome);
    AUTO_FREE char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(report);
    if (file > STDERR_FILENO && ftruncate(file, 0) != 0 && errno != EINVAL) // not a regular file
        return false;
    return text && write_all(file, text, strlen(text)) && write_all(file, "\n", 1);
}

#include "programs/pnacl-run/report.h"

#include "base/common.h"
#include "base/memory.h"
#include "programs/pnacl-run/patience.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>

// Opening /dev/stdout again would write over the guest's output, if that goes to a file.
static bool open_with(struct report *report, int flags)
{
    if (strcmp(report->path, "-") == 0 || strcmp(report->path, "/dev/stdout") == 0)
        report->file = STDOUT_FILENO;
    else if (strcmp(report->path, "/dev/stderr") == 0)
        report->file = STDERR_FILENO;
    else
        report->file = open(report->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, 0666);
    return report->file >= 0;
}

bool report_open(struct report *report)
{
    return open_with(report, 0);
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

static json_t *describe_number(uint32_t number)
{
    return number ? json_integer(number) : json_null();
}

static json_t *describe_source_frames(const pnacl_source_frame *const *frames)
{
    json_t *list = json_array();
    for (const pnacl_source_frame *frame; (frame = *frames); frames++)
        json_array_append_new(
            list, json_pack("{s:s, s:s?, s:o, s:o, s:b}", "function", frame->function, "file",
                            frame->file, "line", describe_number(frame->line), "column",
                            describe_number(frame->column), "inlined", frame->is_inlined));
    return list;
}

static json_t *describe_trap(const pnacl_outcome *outcome)
{
    if (outcome->ending != PNACL_TRAPPED)
        return json_null();
    return json_pack("{s:s, s:s?, s:o, s:o}", "kind", outcome->trap, "function",
                     outcome->backtrace[0], "backtrace", describe_names(outcome->backtrace),
                     "source_frames", describe_source_frames(outcome->source_frames));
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

char *report_compose(int exit_status, const pnacl_module *module, const pnacl_outcome *outcome)
{
    json_auto_t *report = describe(exit_status, module, outcome);
    AUTO_FREE char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    return text ? allocate_text("%s\n", text) : NULL;
}

bool report_write(struct report *report, const char *text)
{
    if (report->file < 0 && !open_with(report, O_NONBLOCK)) // a FIFO may have no reader yet
        return false;
    int file = report->file;
    if (file > STDERR_FILENO && ftruncate(file, 0) != 0 && errno != EINVAL) // not a regular file
        return false;
    return write_patiently(file, text, strlen(text));
}

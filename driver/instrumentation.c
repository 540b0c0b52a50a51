#include "driver/instrumentation.h"

#include "base/common.h"
#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

#define SANITIZE "-fsanitize="

static const char no_profiler[] = "the SDK has no profiler; use perf, with pnacl-run --perf-map";
static const char no_coverage[] = "the SDK cannot measure coverage";

static const struct {
    const char *pattern, *reason;
} refused_options[] = {
    {"-p", no_profiler},
    {"-pg", no_profiler},
    {"-fprofile-arcs", no_coverage},
    {"-fprofile-*", no_profiler},
    {"-f*-profile-generate*", no_profiler},
    {"-fmemory-profile*", no_profiler},
    {"-fxray-instrument", no_profiler},
    {"--coverage", no_coverage},
    {"-coverage", no_coverage},
    {"-ftest-coverage", no_coverage},
    {"-fcoverage-mapping", no_coverage},
    {"-fsanitize-coverage=*", no_coverage},
    {"-fsanitize-minimal-runtime", "the SDK has only the full library for -fsanitize=undefined"},
};

// clang refuses a name that it does not know, and the rest are parts of `undefined` and `integer`.
static const char *const refused_sanitizers[] = {
    "*address", "*memory",   "memtag*",   "thread",      "leak",
    "dataflow", "fuzzer*",   "*cfi*",     "safe-stack",  "shadow-call-stack",
    "scudo",    "numerical", "realtime",  "type",        "pointer-compare",
    "vptr",     "function",  "objc-cast", "alloc-token", "pointer-subtract",
};

static bool check_sanitizers(const char *list, struct error *error)
{
    AUTO_FREE char *copy = allocate_text("%s", list);
    char *rest = copy;
    for (const char *name; (name = strsep(&rest, ","));)
        for (size_t i = 0; i < COUNT_OF(refused_sanitizers); i++)
            if (fnmatch(refused_sanitizers[i], name, 0) == 0)
                return FAIL(error,
                            SANITIZE "%s: the SDK has no %s sanitizer, only " SANITIZE "undefined",
                            name, name);
    return true;
}

bool check_instrumentation(const char *option, struct error *error)
{
    if (strncmp(option, SANITIZE, strlen(SANITIZE)) == 0)
        return check_sanitizers(option + strlen(SANITIZE), error);
    for (size_t i = 0; i < COUNT_OF(refused_options); i++)
        if (fnmatch(refused_options[i].pattern, option, 0) == 0)
            return FAIL(error, "%s: %s", option, refused_options[i].reason);
    return true;
}

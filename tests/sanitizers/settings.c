// Linked into each program of `make test-sanitized`, so that ASan can work under the loader's own
// filter. The helpers get no environment, so the settings cannot come from there.
#include "confine/confine.h"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdint.h>
#include <sys/resource.h>

#pragma weak confine

#define OF_ALL                                                                                     \
    "log_path=" FINDINGS                                                                           \
    "/report:allocator_may_return_null=1:print_stacktrace=1:print_suppressions=0"

// The filter allows neither the other kinds of madvise, nor a symbolizer, nor the search for leaks.
// A crash is left as it is, because the tests provoke some.
#define OF_CONFINED                                                                                \
    ":no_huge_pages_for_shadow=0:use_madv_dontdump=0:symbolize=0:detect_leaks=0:handle_segv=0"

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return confine ? OF_ALL OF_CONFINED : OF_ALL;
}

// What the commands keep until they exit. No stack can be followed out of vasprintf.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:vasprintf\nleak:programs/pnacl-run/invoke.c\n";
}

// The linker's --wrap gives these names their meaning.
__typeof__(setrlimit) real_setrlimit __asm__("__real_setrlimit64");
__typeof__(setrlimit) set_other_limits __asm__("__wrap_setrlimit64");

// A finding in the JIT's loader would pass unseen, since the host just starts another. A stack
// trace needs the list of libraries, which ASan reads from /proc when it is first asked.
static void prepare_to_report(void)
{
    int file = open(FINDINGS "/confined", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    __sanitizer_set_report_fd((void *)(intptr_t)file);
    __sanitizer_get_module_and_offset_for_pc((void *)prepare_to_report, (char[1]){0}, 1,
                                             &(void *){0});
}

// ASan's shadow is past any limit on memory. Setting one is also the last step before the filter.
int set_other_limits(__rlimit_resource_t resource, const struct rlimit *limit)
{
    if (resource == RLIMIT_DATA)
        prepare_to_report();
    return resource == RLIMIT_DATA || resource == RLIMIT_AS ? 0 : real_setrlimit(resource, limit);
}

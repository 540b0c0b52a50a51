#include "programs/shared/usage.h"

#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int print_help(const char *text)
{
    return fputs(text, stdout) < 0 || fflush(stdout) ? STATUS_FAILED : 0;
}

int print_version(void)
{
    fputs(program_invocation_short_name, stdout);
    return print_help(" " PNACL_VERSION "\n");
}

int usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputs(" (try --help)\n", stderr);
    va_end(arguments);
    return STATUS_FAILED;
}

int suggest_help(void)
{
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
    return STATUS_FAILED;
}

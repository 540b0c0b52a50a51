#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// The arguments may point into the old message.
__attribute__((format(printf, 4, 0), nonnull(1))) static void
compose(struct error *error, int number, const char *cause, const char *format, va_list arguments)
{
    struct error composed = {.cause = number};
    int length = vsnprintf(composed.message, sizeof composed.message, format, arguments);
    if (cause && length >= 0 && (size_t)length < sizeof composed.message)
        snprintf(composed.message + length, sizeof composed.message - (size_t)length, ": %s",
                 cause);
    *error = composed;
}

void error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, 0, NULL, format, arguments);
    va_end(arguments);
}

void error_set_errno(struct error *error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    compose(error, number, strerrordesc_np(number), format, arguments);
    va_end(arguments);
    errno = number;
}

void error_add_context(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->cause, error->message, format, arguments);
    va_end(arguments);
}

#include "irt/pepper/output.h"

#include "irt/output.h"
#include "irt/pepper/objects.h"
#include "sandbox/control.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int write_whole(int descriptor, struct bytes bytes)
{
    int error = 0;
    for (size_t at = 0, done = 0; !error && at < bytes.size; at += done)
        error = output_write_batched(descriptor, (struct bytes){bytes.data + at, bytes.size - at},
                                     &done);
    return error;
}

void write_line(int stream, struct line *line)
{
    char *text = must_have(line->data ? line->data : line_extend(line, 0));
    text[line->size] = '\n';
    errno = write_whole(stream, (struct bytes){(const uint8_t *)text, line->size + 1});
    if (errno && stream == STDOUT_FILENO)
        end_with_errno("write the module's message");
    line_free(line);
}

void notice(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct line line = {0};
    line_append_text(&line, "pepper: ");
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    append_printable(&line, text, strlen(text));
    write_line(STDERR_FILENO, &line);
}

#include "irt/pepper/output.h"

#include "base/text.h"
#include "irt/output.h"
#include "sandbox/control.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

int write_whole(int descriptor, struct bytes bytes)
{
    int error = 0;
    for (size_t at = 0, done = 0; !error && at < bytes.size; at += done)
        error = output_write_batched(descriptor, (struct bytes){bytes.data + at, bytes.size - at},
                                     &done);
    return error;
}

static void write_message_piece(struct bytes piece)
{
    errno = write_whole(STDOUT_FILENO, piece);
    if (errno)
        end_with_errno("write the module's message");
}

// If standard error fails, there is nowhere to say so.
static void write_console_piece(struct bytes piece)
{
    write_whole(STDERR_FILENO, piece);
}

static struct line *begin_line(void (*write_piece)(struct bytes))
{
    static struct line line;
    assert(line.size == 0);
    line.write = write_piece;
    return &line;
}

struct line *begin_message_line(void)
{
    return begin_line(write_message_piece);
}

struct line *begin_console_line(void)
{
    return begin_line(write_console_piece);
}

void notice(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_copy_printable(text, sizeof text, text, sizeof text);
    struct line *line = begin_console_line();
    line_append_text(line, "pepper: ");
    line_append_text(line, text);
    line_end(line);
}
